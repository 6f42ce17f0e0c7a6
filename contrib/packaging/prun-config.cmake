# find_package(prun) gives the target prun::prun.
if(NOT TARGET prun::prun)
  get_filename_component(_prun_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_prun_prefix "${_prun_prefix}/../../.." ABSOLUTE)
  add_library(prun::prun SHARED IMPORTED)
  set_target_properties(prun::prun PROPERTIES
    IMPORTED_LOCATION "${_prun_prefix}/lib/libprun.so.0"
    IMPORTED_SONAME libprun.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${_prun_prefix}/include")
  unset(_prun_prefix)
endif()
