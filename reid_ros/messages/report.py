"""CameraReport to VehicleDetectionArray, and back."""

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import DISTORTION_MODELS, Lens
from reid_ros.cameras.message_fields import Message, pose_of, stamp_ns
from reid_ros.cameras.pose import IDENTITY
from reid_ros.core.limits import MAX_BOXES_PER_IMAGE
from reid_ros.core.report import NO_STAMP, CameraReport, Descriptors, Detections
from reid_ros.fusion.synchronization.validity import invalidity
from reid_ros.messages.fields import Builder, box_of

_EDGE_BITS = 1 << np.arange(4)


class BadReportError(Exception):
    """A report that fusion must not take in."""


def report_message(build: Builder, report: CameraReport, frame: str) -> Message:
    found = report.detections
    rows = zip(
        report.track_ids.tolist(),
        found.boxes.tolist(),
        found.scores.astype(float).tolist(),
        found.labels.tolist(),
        (report.truncated @ _EDGE_BITS).tolist(),
        report.viewpoints.tolist(),
        _descriptor_messages(build, report.coarse),
        _descriptor_messages(build, report.fine),
        strict=True,
    )
    return build.new(
        "reid_ros/VehicleDetectionArray",
        header=build.header(report.stamp_ns, frame),
        camera=report.camera,
        run_id=report.run_id,
        sequence=report.sequence,
        geometry=_geometry_message(build, report.geometry),
        even_score=float(report.even_score),
        coarse_model=report.coarse.model,
        fine_model=report.fine.model,
        detections=[
            build.new(
                "reid_ros/VehicleDetection",
                track_id=track_id,
                box=build.box(box),
                score=score,
                label=build.label(label),
                truncation=cuts,
                viewpoint=viewpoint,
                coarse=coarse,
                fine=fine,
            )
            for track_id, box, score, label, cuts, viewpoint, coarse, fine in rows
        ],
    )


def report_from_message(message: Message) -> CameraReport:
    rows = message.detections
    if len(rows) > MAX_BOXES_PER_IMAGE:
        raise BadReportError(f"it has over {MAX_BOXES_PER_IMAGE} boxes")
    codes = np.array(
        [(row.track_id % 2**63, row.label.value, row.truncation, row.viewpoint) for row in rows],
        np.int64,
    ).reshape(-1, 4)
    found = Detections(
        np.array([box_of(row.box) for row in rows], float).reshape(-1, 4),
        np.array([row.score for row in rows], float),
        codes[:, 1],
    )
    report = CameraReport(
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
    if cause := invalidity(report):
        raise BadReportError(cause)
    return report


def _descriptor_messages(build: Builder, descriptors: Descriptors) -> list[Message]:
    rows = descriptors.stamps_ns.tolist(), descriptors.scales.tolist(), descriptors.values
    return [
        build.new(
            "reid_ros/Descriptor",
            stamp=build.time(0 if stamp == NO_STAMP else stamp),
            scale=0.0 if stamp == NO_STAMP else scale,
            values=build.sequence(values[:0] if stamp == NO_STAMP else values),
        )
        for stamp, scale, values in zip(*rows, strict=True)
    ]


def _descriptors_of(model: str, rows: list[Message]) -> Descriptors:
    widths = {len(row.values) for row in rows} - {0}
    scales = np.array([row.scale for row in rows], np.float32)
    if len(widths) > 1:
        raise BadReportError("its descriptors differ in length")
    values = np.zeros((len(rows), max(widths, default=0)), np.int8)
    stamps = np.full(len(rows), NO_STAMP)
    for index, row in enumerate(rows):
        if len(row.values):
            values[index], stamps[index] = row.values, stamp_ns(row.stamp)
    return Descriptors(model if widths else "", values, scales, stamps)


def _geometry_message(build: Builder, geometry: CameraGeometry) -> Message:
    lens, pose, homography = geometry.lens, geometry.pose or IDENTITY, geometry.homography
    sigmas = np.repeat([geometry.position_sigma_m, geometry.rotation_sigma_rad], 3)
    return build.new(
        "reid_ros/CameraGeometry",
        width=int(geometry.width),
        height=int(geometry.height),
        k=lens.k.ravel().astype(float) if lens else np.zeros(9),
        distortion_model=lens.model if lens else "",
        d=build.sequence(np.array(lens.d if lens else (), float)),
        has_pose=geometry.pose is not None,
        pose=build.new(
            "geometry_msgs/PoseWithCovariance",
            pose=build.pose(pose.translation, pose.quaternion),
            covariance=np.diag(sigmas.astype(float) ** 2).ravel(),
        ),
        homography=build.sequence(np.ravel(() if homography is None else homography).astype(float)),
        ground_height=float(geometry.ground_height_m),
        clock_offset=float(geometry.clock_offset_s),
        carrier=geometry.carrier,
    )


def _geometry_of(message: Message) -> CameraGeometry:
    variances = np.reshape(message.pose.covariance, (6, 6)).diagonal().clip(0)
    offsets = message.ground_height, message.clock_offset
    if not np.isfinite([*message.k, *message.d, *message.homography, *variances, *offsets]).all():
        raise BadReportError("its geometry is not finite")
    lens = homography = None
    if message.k[0] > 0:
        if message.distortion_model not in DISTORTION_MODELS:
            raise BadReportError(f"the distortion model '{message.distortion_model}' is unknown")
        lens = Lens(
            np.reshape(message.k, (3, 3)), tuple(message.d.tolist()), message.distortion_model
        )
    if len(message.homography) == 9:
        homography = np.reshape(message.homography, (3, 3))
    pose = None
    if message.has_pose:
        pose = pose_of(message.pose.pose.position, message.pose.pose.orientation)
        if pose is None:
            raise BadReportError("its pose is not finite, or its quaternion is 0")
    return CameraGeometry(
        width=message.width,
        height=message.height,
        lens=lens,
        pose=pose,
        homography=homography,
        ground_height_m=message.ground_height,
        position_sigma_m=float(np.sqrt(variances[:2].max())),
        rotation_sigma_rad=float(np.sqrt(variances[3:].max())),
        carrier=message.carrier,
        clock_offset_s=message.clock_offset,
    )
