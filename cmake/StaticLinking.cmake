# Links gRPC, Abseil and Protobuf from Debian's archives. As some sixty shared libraries, they take
# most of the program's start-up time.

get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^(gRPC|absl|protobuf)::")
foreach(target IN LISTS imported)
  foreach(property IMPORTED_LOCATION IMPORTED_LOCATION_NONE IMPORTED_LOCATION_RELEASE)
    get_target_property(location ${target} ${property})
    if(location MATCHES "^(.*)\\.so(\\.[0-9]+)*$")
      set_target_properties(${target} PROPERTIES ${property} ${CMAKE_MATCH_1}.a)
    endif()
  endforeach()
endforeach()
add_link_options(LINKER:--gc-sections)
