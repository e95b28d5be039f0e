# colcon runs this file directly. pip runs it through setup.py.
cmake_minimum_required(VERSION 3.20)
# ROS 2's releases are named in alphabetical order.
if("$ENV{ROS_DISTRO}" STRGREATER "" AND "$ENV{ROS_DISTRO}" STRLESS "jazzy")
  message(FATAL_ERROR "reid_ros needs ROS 2 Jazzy or newer, and this is $ENV{ROS_DISTRO}. "
    "Use the Dockerfile, or install with pip in a shell that has not sourced ROS.")
endif()
project(reid_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
include(cmake/drop_foreign_includes.cmake)

# rosidl has already called ament_python_install_package(reid_ros), and a second call is an error,
# so our modules are laid over the generated package.
install(DIRECTORY reid_ros training DESTINATION ${PYTHON_INSTALL_DIR}
  PATTERN "__pycache__" EXCLUDE PATTERN "*.so" EXCLUDE PATTERN "msg" EXCLUDE)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

function(install_command name module folder up)
  set(venv "$ENV{VIRTUAL_ENV}")
  configure_file(scripts/run_module.in commands/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/commands/${name} DESTINATION ${folder})
endfunction()
foreach(name fusion_node perception_node player_node recorder_node viewer_node launch_plan)
  install_command(${name} reid_ros.ros.${name} lib/${PROJECT_NAME} ../..)
endforeach()
install_command(reid reid_ros bin ..)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
