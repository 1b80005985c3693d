tenon_library(runtime_run
  SOURCES answer.cc calls.cc history.cc interaction.cc output_modes.cc passages.cc plan.cc repair.cc
          reply_monitor.cc run.cc run_answer.cc run_guards.cc run_input.cc run_model.cc
          run_tools.cc toolbox.cc
  DEPS runtime_contracts runtime_json runtime_shape runtime_stream proto_event proto_state)
