tephra_layer(runtime
  SOURCES after_fork.cpp context.cpp device_group.cpp interrupted.cpp queue.cpp settings.cpp
          thread_pool.cpp trace.cpp worker.cpp write_record.cpp
  USES tephra_core Threads::Threads
  HIDES nlohmann_json::nlohmann_json)
