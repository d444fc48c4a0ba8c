# For conda-forge's compiler, in the folder that CMAKE_PREFIX_PATH names. None of the machine's own libraries may be mixed in.
set(CMAKE_FIND_ROOT_PATH "$ENV{CMAKE_PREFIX_PATH}" "$ENV{CMAKE_PREFIX_PATH}/x86_64-conda-linux-gnu/sysroot")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
