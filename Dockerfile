# UNTRIED: nobody has built this file yet. It follows the colcon route of docs/running.md.
FROM ros:jazzy
SHELL ["/bin/bash", "-c"]
WORKDIR /ros2_ws

COPY package.xml src/reid_ros/
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv \
    && rosdep update --rosdistro "$ROS_DISTRO" \
    && rosdep install -y --from-paths src --ignore-src \
    && rm -rf /var/lib/apt/lists/*

# The system's cv_bridge is built for NumPy 1.
COPY requirements.txt src/reid_ros/
RUN python3 -m venv --system-site-packages /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir -r src/reid_ros/requirements.txt \
        'numpy<2' 'opencv-python-headless<4.12'
ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH

COPY . src/reid_ros
RUN source "/opt/ros/$ROS_DISTRO/setup.bash" \
    && python -m colcon build --packages-select reid_ros \
    && rm -rf build log

# Downloaded and compiled models. Compiled ones suit the CPU that they run on, so none is built in.
VOLUME /root/.cache
ENTRYPOINT ["/bin/bash", "-c", "source /ros2_ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "reid_ros", "intersection.launch.py"]
