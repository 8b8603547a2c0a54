tephra_layer(runtime
  SOURCES blas.cpp context.cpp crew.cpp interrupted.cpp queue.cpp settings.cpp team.cpp trace.cpp
          after_fork.cpp tuning.cpp worker.cpp write_record.cpp
  USES tephra_core Threads::Threads
  HIDES nlohmann_json::nlohmann_json)
