"""pip's way in. colcon ignores this file, since package.xml says ament_cmake."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Distribution, Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
PACKAGE = ElementTree.parse(ROOT / "package.xml").getroot()
# ROS 2 Jazzy. Unpinned, these wheels would be Kilted's.
ROS_WHEELS = [
    "ros-rclpy[fastrtps]==7.1.6",
    "ros-diagnostic-msgs==5.3.6",
    "ros-sensor-msgs==5.3.6",
    "ros-visualization-msgs==5.3.6",
    "cv-bridge",
]
TEST_TOOLS = [
    *("onnx", "playwright", "psutil", "pytest", "pytest-xdist>=3.8"),
    *("import-linter", "mypy", "ruff", "types-PyYAML"),
]


class BuildMessages(build_ext):
    """Runs the same CMakeLists.txt as colcon, against the ros-* wheels."""

    def run(self) -> None:
        # Under build isolation the wheels are in a temporary prefix, not in sys.prefix.
        site = Path(str(distribution("ros-ament-cmake").locate_file("")))
        prefix = site.parents[2]
        work = Path(self.build_temp).resolve()
        shutil.rmtree(work, ignore_errors=True)  # A CMake cache would name a deleted prefix.
        stage = work / "stage"
        environment = dict(os.environ, AMENT_PREFIX_PATH=str(prefix), CMAKE_PREFIX_PATH=str(prefix))
        environment["ROS_DISTRO"] = "jazzy"  # The wheels', whatever the shell has sourced.
        for name, source in (("reid_ros", ROOT), ("tf2_msgs", ROOT / "compat/tf2_msgs")):
            options = [
                f"-DCMAKE_INSTALL_PREFIX={stage}",
                "-DPYTHON_INSTALL_DIR=py",
                f"-DPython3_EXECUTABLE={sys.executable}",
                "-DCMAKE_BUILD_TYPE=Release",
                "-DBUILD_TESTING=OFF",
            ]
            build = work / name
            configure = ["cmake", "-GNinja", f"-S{source}", f"-B{build}", "-Wno-dev", *options]
            subprocess.check_call(configure, env=environment)
            subprocess.check_call(["cmake", "--build", build, "-t", "install"], env=environment)

        # Generated Python goes into the wheel, or for `pip install -e` into the checkout.
        sources = shutil.ignore_patterns("__pycache__", "*.c")
        package = (ROOT if self.editable_mode else Path(self.build_lib)) / "reid_ros"
        generated = stage / "py/reid_ros"
        shutil.copytree(generated / "msg", package / "msg", ignore=sources, dirs_exist_ok=True)
        for library in generated.glob("*.so"):
            shutil.copy(library, package)

        # Libraries, nodes, share/ and tf2_msgs go into the venv's prefix, as the ros-* wheels' do.
        tf2_msgs = stage / site.relative_to(prefix) / "tf2_msgs"
        shutil.copytree(stage / "py/tf2_msgs", tf2_msgs, ignore=sources)
        self.distribution.data_files += [
            (str(file.parent.relative_to(stage)), [os.path.relpath(file, ROOT)])
            for top in ("lib", "share")
            for file in (stage / top).rglob("*")
            if file.is_file()
        ]

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


class DistributionWithData(Distribution):
    # Editable wheels ask has_data(), which setuptools lacks, and so would drop data_files.
    def has_data(self) -> bool:
        return True


setup(
    distclass=DistributionWithData,
    name="reid_ros",
    version=PACKAGE.findtext("version"),
    description=PACKAGE.findtext("description"),
    license_expression=PACKAGE.findtext("license"),
    python_requires=">=3.12",
    packages=find_packages(include=["reid_ros*", "training*"], exclude=["reid_ros.msg"]),
    package_data={"reid_ros": ["py.typed", "weights/*", "weights/large/*"], "": ["page/*"]},
    include_package_data=False,
    ext_modules=[Extension("reid_ros._messages", [])],  # Makes it a platform wheel.
    cmdclass={"build_ext": BuildMessages},
    data_files=[("share/reid_ros", ["package.xml"])],
    install_requires=(ROOT / "requirements.txt").read_text().splitlines() + ROS_WHEELS,
    extras_require={"test": TEST_TOOLS},
    entry_points={"console_scripts": ["reid = reid_ros.cli.main:main"]},
)
