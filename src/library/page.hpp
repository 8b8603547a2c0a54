// Labelled lines on stdout.
#pragma once

#include <cstdio>

#include "core/error.hpp"

namespace tephra::api {

class Page {
 public:
  explicit Page(const char* margin) : margin_(margin) {}

  template <class... Pieces>
  void line(const char* label, const Pieces&... text) const {
    std::printf("%s%-9s %s\n", margin_, label, concat(text...).c_str());
  }

 private:
  const char* margin_;
};

}  // namespace tephra::api
