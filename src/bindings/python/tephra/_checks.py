"""Checks of arguments, and the error that names a member of a batch."""

import numpy as np

from ._libraries import Array, Library


class LinAlgError(np.linalg.LinAlgError):
    """A matrix has the wrong shape, or is singular, not positive definite or not finite.

    `member` is the index of the first such matrix in the leading dimensions, or () for none.
    """

    __module__ = "tephra"
    member: tuple[int, ...] = ()


def member_error(problem: str, batch: tuple[int, ...], number: int) -> LinAlgError:
    member = tuple(int(index) for index in np.unravel_index(number, batch)) if batch else ()
    name = f"matrix {list(member)} of the batch" if batch else "the matrix"
    error = LinAlgError(f"{name} {problem}")
    error.member = member
    return error


def find_singular(library: Library, triangles: Array) -> LinAlgError | None:
    """The error for the first matrix with a zero on its diagonal."""
    xp = library.xp
    zeros = library.diagonal(triangles) == 0
    if not xp.any(zeros):
        return None
    first = int(xp.argmax(library.astype(xp.reshape(zeros, (-1,)), xp.int8)))
    number, column = divmod(first, zeros.shape[-1])
    problem = f"is singular: pivot {column} is zero"
    return member_error(problem, tuple(triangles.shape[:-2]), number)


def require_matrices(a: Array, name: str = "a") -> None:
    if a.ndim < 2:
        raise LinAlgError(
            f"{name} has the shape {tuple(a.shape)}, but needs two dimensions or more"
        )


def require_square(a: Array, name: str = "a") -> None:
    require_matrices(a, name)
    if a.shape[-2] != a.shape[-1]:
        raise LinAlgError(f"{name} has the shape {tuple(a.shape)}, but must be square")


def require_finite(library: Library, **arrays: Array) -> None:
    for name, x in arrays.items():
        if not library.xp.all(library.xp.isfinite(x)):
            raise ValueError(f"{name} must not contain infinities or NaNs")


def trans_letter(trans: int | str) -> str:
    letters: dict[int | str, str] = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}
    if trans not in letters:
        raise ValueError(f"trans is {trans!r}, but must be 0, 1, 2, 'N', 'T' or 'C'")
    return letters[trans]
