tephra_layer(runtime
  SOURCES context.cpp queue.cpp settings.cpp trace.cpp tuning.cpp
  USES tephra_core Threads::Threads
  HIDES nlohmann_json::nlohmann_json)
