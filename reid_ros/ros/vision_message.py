"""The merged list in vision_msgs' types, where that package is installed."""

from importlib.util import find_spec

from geometry_msgs.msg import PoseWithCovariance

from reid_ros.cameras.message_fields import Message
from reid_ros.core.boxes import centres
from reid_ros.drawing.image_boxes import ImageBoxes
from reid_ros.labels import LABELS
from reid_ros.ros.builder import header_message

INSTALLED = find_spec("vision_msgs") is not None
DETECTIONS_3D = "vision_msgs/msg/Detection3DArray"

if INSTALLED:
    from vision_msgs import msg


def detections_3d_message(listed: Message) -> Message:
    """Of a MergedVehicleArray's vehicles that have a position."""
    detections = [
        msg.Detection3D(
            header=listed.header,
            id=str(vehicle.id),
            results=[_result(vehicle.label.value, vehicle.existence_probability, vehicle.pose)],
            bbox=msg.BoundingBox3D(center=vehicle.pose.pose, size=vehicle.size),
        )
        for vehicle in listed.vehicles
        if vehicle.has_position
    ]
    return msg.Detection3DArray(header=listed.header, detections=detections)


def detections_2d_message(camera: str, image: ImageBoxes) -> Message:
    header, seen = header_message(image.stamp_ns, camera), image.seen
    detections = []
    for row, (x, y) in enumerate(centres(seen.boxes).tolist()):
        centre = msg.Pose2D(position=msg.Point2D(x=x, y=y))
        width, height = seen.boxes[row, 2:].tolist()
        detection = msg.Detection2D(
            header=header,
            id=str(seen.vehicle_ids[row]),
            results=[_result(seen.labels[row], seen.scores[row], PoseWithCovariance())],
            bbox=msg.BoundingBox2D(center=centre, size_x=width, size_y=height),
        )
        detections.append(detection)
    return msg.Detection2DArray(header=header, detections=detections)


def _result(label: int, score: float, pose: Message) -> Message:
    hypothesis = msg.ObjectHypothesis(class_id=LABELS[label], score=float(score))
    return msg.ObjectHypothesisWithPose(hypothesis=hypothesis, pose=pose)
