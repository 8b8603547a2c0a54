tephra_layer(svd
  SOURCES bidiagonal_form.cpp general_svd.cpp in_place_qr.cpp square_svd.cpp svd.cpp upper_band.cpp
  USES tephra_eigen
  HIDES tephra_lapack)
