"""CameraReport to VehicleDetectionArray, and back."""

from array import array

import numpy as np

from reid_ros import msg
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import DISTORTION_MODELS, Lens
from reid_ros.cameras.message_fields import Message, pose_of, stamp_ns
from reid_ros.labels import LABELS
from reid_ros.report import NO_STAMP, CameraReport, Descriptors, Detections
from reid_ros.ros.fields import box_message, box_of, header_message, pose_message, time_message

_EDGE_BITS = 1 << np.arange(4)


class BadReportError(Exception):
    """A report that fusion must not take in."""


def report_to_message(report: CameraReport, frame: str) -> Message:
    found, cuts = report.detections, report.truncated @ _EDGE_BITS
    return msg.VehicleDetectionArray(
        header=header_message(report.stamp_ns, frame),
        camera=report.camera,
        run_id=report.run_id,
        sequence=report.sequence,
        geometry=_geometry_message(report.geometry),
        even_score=float(report.even_score),
        coarse_model=report.coarse.model,
        fine_model=report.fine.model,
        detections=[
            msg.VehicleDetection(
                track_id=int(report.track_ids[row]),
                box=box_message(found.boxes[row]),
                score=float(found.scores[row]),
                label=msg.Label(value=int(found.labels[row])),
                truncation=int(cuts[row]),
                viewpoint=int(report.viewpoints[row]),
                coarse=_descriptor_message(report.coarse, row),
                fine=_descriptor_message(report.fine, row),
            )
            for row in range(len(found))
        ],
    )


def report_from_message(message: Message) -> CameraReport:
    rows = message.detections
    codes = np.array(
        [(row.track_id % 2**63, row.label.value, row.truncation, row.viewpoint) for row in rows],
        np.int64,
    ).reshape(-1, 4)
    found = Detections(
        np.array([box_of(row.box) for row in rows], float).reshape(-1, 4),
        np.array([row.score for row in rows], float),
        codes[:, 1],
    )
    if not (np.isfinite(found.boxes).all() and (found.boxes[:, 2:] > 0).all()):
        raise BadReportError("a box is not finite, or has no area")
    if not ((found.scores >= 0) & (found.scores <= 1) & (found.labels < len(LABELS))).all():
        raise BadReportError("a score or a label is out of range")
    if not 0 < message.even_score < 1:
        raise BadReportError("even_score is not between 0 and 1")
    if len(set(codes[:, 0])) < len(rows):
        raise BadReportError("two boxes share a track id")
    return CameraReport(
        camera=message.camera,
        stamp_ns=stamp_ns(message.header.stamp),
        run_id=message.run_id,
        sequence=message.sequence,
        geometry=_geometry_of(message.geometry),
        detections=found,
        even_score=message.even_score,
        track_ids=codes[:, 0],
        truncated=(codes[:, 2:3] & _EDGE_BITS) != 0,
        viewpoints=codes[:, 3],
        coarse=_descriptors_of(message.coarse_model, [row.coarse for row in rows]),
        fine=_descriptors_of(message.fine_model, [row.fine for row in rows]),
    )


def _descriptor_message(descriptors: Descriptors, row: int) -> Message:
    if descriptors.stamps_ns[row] == NO_STAMP:
        return msg.Descriptor()
    return msg.Descriptor(
        stamp=time_message(descriptors.stamps_ns[row]),
        scale=float(descriptors.scales[row]),
        values=array("b", descriptors.values[row].tobytes()),
    )


def _descriptors_of(model: str, rows: list[Message]) -> Descriptors:
    widths = {len(row.values) for row in rows} - {0}
    scales = np.array([row.scale for row in rows], np.float32)
    if len(widths) > 1 or not np.isfinite(scales).all():
        raise BadReportError("its descriptors differ in length, or are not finite")
    values = np.zeros((len(rows), max(widths, default=0)), np.int8)
    stamps = np.full(len(rows), NO_STAMP)
    for index, row in enumerate(rows):
        if len(row.values):
            values[index], stamps[index] = row.values, stamp_ns(row.stamp)
    return Descriptors(model if widths else "", values, scales, stamps)


def _geometry_message(geometry: CameraGeometry) -> Message:
    message = msg.CameraGeometry(
        width=int(geometry.width),
        height=int(geometry.height),
        ground_height=float(geometry.ground_height_m),
        clock_offset=float(geometry.clock_offset_s),
        carrier=geometry.carrier,
    )
    if lens := geometry.lens:
        message.k, message.d = lens.k.ravel().astype(float), array("d", lens.d)
        message.distortion_model = lens.model
    if pose := geometry.pose:
        message.has_pose = True
        message.pose.pose = pose_message(pose.translation.tolist(), pose.quaternion.tolist())
        sigmas = np.repeat([geometry.position_sigma_m, geometry.rotation_sigma_rad], 3)
        message.pose.covariance = np.diag(sigmas.astype(float) ** 2).ravel()
    if geometry.homography is not None:
        message.homography = array("d", geometry.homography.ravel())
    return message


def _geometry_of(message: Message) -> CameraGeometry:
    variances = np.reshape(message.pose.covariance, (6, 6)).diagonal().clip(0)
    offsets = message.ground_height, message.clock_offset
    if not np.isfinite([*message.k, *message.d, *message.homography, *variances, *offsets]).all():
        raise BadReportError("its geometry is not finite")
    lens = homography = None
    if message.k[0] > 0:
        if message.distortion_model not in DISTORTION_MODELS:
            raise BadReportError(f"the distortion model '{message.distortion_model}' is unknown")
        lens = Lens(np.reshape(message.k, (3, 3)), tuple(message.d), message.distortion_model)
    if len(message.homography) == 9:
        homography = np.reshape(message.homography, (3, 3))
        if np.linalg.det(homography) == 0 or not message.width:
            raise BadReportError("its homography is singular, or its image has no size")
    pose = message.pose.pose
    return CameraGeometry(
        width=message.width,
        height=message.height,
        lens=lens,
        pose=pose_of(pose.position, pose.orientation) if message.has_pose else None,
        homography=homography,
        ground_height_m=message.ground_height,
        position_sigma_m=float(np.sqrt(variances[:2].max())),
        rotation_sigma_rad=float(np.sqrt(variances[3:].max())),
        carrier=message.carrier,
        clock_offset_s=message.clock_offset,
    )
