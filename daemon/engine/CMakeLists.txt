tenon_library(daemon_engine
  SOURCES caller_tools.cc driver.cc engine.cc errors.cc job.cc job_dispatch.cc job_prepare.cc
          order.cc worker.cc
  DEPS daemon_catalog daemon_state daemon_store daemon_system absl::random_random)
