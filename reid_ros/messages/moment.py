"""Moment to MergedVehicleArray, and back."""

import math
from collections import defaultdict

import numpy as np

from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.fusion.moment import MergedVehicles, Moment, Observations
from reid_ros.messages.fields import Builder, box_of

# A vehicle is taken to stand level on the ground. Its rate of turn isn't estimated.
_POSE_VARIANCES = (0, 0, 0.25, 0.01, 0.01, 0)
_TWIST_VARIANCES = (0, 0, 0.25, 0.01, 0.01, 1.0)


def moment_message(build: Builder, moment: Moment, frame: str) -> Message:
    listed, observations = moment.vehicles, _observation_messages(build, moment)
    poses, twists = (
        np.tile(np.diag(variances), (len(listed), 1, 1))
        for variances in (_POSE_VARIANCES, _TWIST_VARIANCES)
    )
    poses[:, :2, :2], poses[:, 5, 5] = listed.covariances[:, :2, :2], listed.heading_variances
    twists[:, :2, :2] = listed.covariances[:, 2:, 2:]
    middles = listed.ground_heights + listed.sizes[:, 2] / 2
    numbers = np.column_stack([listed.states, middles, listed.headings / 2, listed.sizes])
    placed = ~np.isnan(listed.states[:, 0])
    numbers[~placed] = poses[~placed] = twists[~placed] = 0
    vehicles = []
    for row, vehicle_id in enumerate(listed.ids.tolist()):
        x, y, vx, vy, z, half_turn, *size = numbers[row].tolist()
        pose = build.pose((x, y, z), (0, 0, math.sin(half_turn), math.cos(half_turn)))
        twist = build.new(
            "geometry_msgs/Twist", linear=build.vector((vx, vy, 0)), angular=build.vector((0, 0, 0))
        )
        vehicle = build.new(
            "reid_ros/MergedVehicle",
            id=vehicle_id,
            label=build.label(int(listed.labels[row])),
            existence_probability=float(listed.existence[row]),
            has_position=bool(placed[row]),
            pose=build.new(
                "geometry_msgs/PoseWithCovariance", pose=pose, covariance=poses[row].ravel()
            ),
            twist=build.new(
                "geometry_msgs/TwistWithCovariance", twist=twist, covariance=twists[row].ravel()
            ),
            size=build.vector(size),
            last_seen=build.time(listed.last_seen_ns[row]),
            carries_camera=bool(listed.carries_camera[row]),
            absorbed_ids=build.sequence(np.array(moment.absorbed.get(vehicle_id, ()), "Q")),
            observations=observations[vehicle_id],
        )
        vehicles.append(vehicle)
    return build.new(
        "reid_ros/MergedVehicleArray",
        header=build.header(moment.stamp_ns, frame),
        vehicles=vehicles,
        live_cameras=list(moment.cameras),
    )


def _observation_messages(build: Builder, moment: Moment) -> defaultdict[int, list[Message]]:
    """By their vehicle's id."""
    seen, messages = moment.observations, defaultdict[int, list[Message]](list)
    codes = [seen.vehicle_ids, seen.cameras, seen.stamps_ns, seen.track_ids, seen.labels]
    numbers = [seen.scores, seen.match_probabilities, seen.evidence, seen.boxes]
    for (vehicle_id, camera, stamp, track_id, label), values in zip(
        np.column_stack(codes).tolist(), np.column_stack(numbers).tolist(), strict=True
    ):
        score, probability, position, siamese, reranking, *box = values
        observation = build.new(
            "reid_ros/Observation",
            camera=moment.cameras[camera],
            stamp=build.time(stamp),
            track_id=track_id,
            box=build.box(box),
            score=score,
            label=build.label(label),
            match_probability=probability,
            position_evidence=position,
            siamese_evidence=siamese,
            reranking_evidence=reranking,
        )
        messages[vehicle_id].append(observation)
    return messages


def moment_from_message(message: Message) -> Moment:
    """The covariance between position and velocity, which the message lacks, is 0."""
    listed, cameras = message.vehicles, tuple(message.live_cameras)
    count = len(listed)
    numbers = np.array([_numbers(vehicle) for vehicle in listed], float).reshape(count, 9)
    poses = np.reshape([vehicle.pose.covariance for vehicle in listed], (count, 6, 6))
    twists = np.reshape([vehicle.twist.covariance for vehicle in listed], (count, 6, 6))
    covariances = np.zeros((count, 4, 4))
    covariances[:, :2, :2], covariances[:, 2:, 2:] = poses[:, :2, :2], twists[:, :2, :2]
    seen = [row for vehicle in listed for row in vehicle.observations]
    evidence = [(r.position_evidence, r.siamese_evidence, r.reranking_evidence) for r in seen]
    return Moment(
        stamp_ns=stamp_ns(message.header.stamp),
        cameras=cameras,
        vehicles=MergedVehicles(
            ids=np.array([vehicle.id for vehicle in listed], np.int64),
            labels=np.array([vehicle.label.value for vehicle in listed], np.int64),
            existence=np.array([vehicle.existence_probability for vehicle in listed], float),
            states=numbers[:, :4],
            covariances=covariances,
            headings=numbers[:, 4],
            heading_variances=poses[:, 5, 5],
            sizes=numbers[:, 5:8],
            ground_heights=numbers[:, 8],
            last_seen_ns=np.array([stamp_ns(vehicle.last_seen) for vehicle in listed], np.int64),
            carries_camera=np.array([vehicle.carries_camera for vehicle in listed], bool),
        ),
        observations=Observations(
            vehicle_ids=np.array([v.id for v in listed for _ in v.observations], np.int64),
            cameras=np.array([cameras.index(row.camera) for row in seen], np.int64),
            stamps_ns=np.array([stamp_ns(row.stamp) for row in seen], np.int64),
            track_ids=np.array([row.track_id for row in seen], np.int64),
            boxes=np.array([box_of(row.box) for row in seen], float).reshape(-1, 4),
            scores=np.array([row.score for row in seen], float),
            labels=np.array([row.label.value for row in seen], np.int64),
            match_probabilities=np.array([row.match_probability for row in seen], float),
            evidence=np.array(evidence, float).reshape(-1, 3),
        ),
        absorbed={v.id: tuple(v.absorbed_ids) for v in listed if len(v.absorbed_ids)},
    )


def _numbers(vehicle: Message) -> list[float]:
    if not vehicle.has_position:
        return [math.nan] * 9
    place, turn = vehicle.pose.pose.position, vehicle.pose.pose.orientation
    speed, size = vehicle.twist.twist.linear, vehicle.size
    heading, ground = 2 * math.atan2(turn.z, turn.w), place.z - size.z / 2
    return [place.x, place.y, speed.x, speed.y, heading, size.x, size.y, size.z, ground]
