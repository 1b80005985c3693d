# One library for each .proto file, named proto_<file>, so that a module links only the
# messages that it uses. Files named *_service.proto get gRPC stubs too.

set(out ${PROJECT_BINARY_DIR}/gen)
file(MAKE_DIRECTORY ${out})
file(GLOB protos CONFIGURE_DEPENDS tenon/v1/*.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})

foreach(proto IN LISTS protos)
  cmake_path(GET proto STEM name)
  set(stem ${out}/tenon/v1/${name})
  set(generated ${stem}.pb.cc ${stem}.pb.h)
  set(flags --cpp_out=${out})

  file(STRINGS ${proto} deps REGEX "^import \"tenon/v1/")
  list(TRANSFORM deps REPLACE ".*/([a-z_]+)\\.proto.*" "proto_\\1")
  if(name MATCHES "_service$")
    list(APPEND generated ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND flags --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    list(APPEND deps gRPC::grpc++)
  endif()

  add_custom_command(OUTPUT ${generated} DEPENDS ${proto}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${flags} ${proto})
  add_library(proto_${name} STATIC ${generated})
  target_include_directories(proto_${name} SYSTEM PUBLIC ${out})
  target_link_libraries(proto_${name} PUBLIC protobuf::libprotobuf ${deps})
endforeach()
