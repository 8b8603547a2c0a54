tephra_layer(schedule SOURCES courier.cpp exchange.cpp links.cpp plan.cpp streaming.cpp
  USES tephra_runtime)
