"""Moment to MergedVehicleArray, and back."""

import math
from array import array

import numpy as np
from geometry_msgs.msg import Vector3

from reid_ros import msg
from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.fusion.moment import MergedVehicles, Moment, Observations
from reid_ros.ros.fields import box_message, box_of, header_message, pose_message, time_message

# A vehicle is taken to stand level on the ground. Its rate of turn isn't estimated.
_POSE_VARIANCES = (0, 0, 0.25, 0.01, 0.01, 0)
_TWIST_VARIANCES = (0, 0, 0.25, 0.01, 0.01, 1.0)


def moment_to_message(moment: Moment, frame: str) -> Message:
    listed, seen = moment.vehicles, moment.observations
    vehicles = {}
    for row, vehicle_id in enumerate(listed.ids.tolist()):
        vehicle = vehicles[vehicle_id] = msg.MergedVehicle(
            id=vehicle_id,
            label=msg.Label(value=int(listed.labels[row])),
            existence_probability=float(listed.existence[row]),
            last_seen=time_message(listed.last_seen_ns[row]),
            carries_camera=bool(listed.carries_camera[row]),
            absorbed_ids=array("Q", moment.absorbed.get(vehicle_id, ())),
        )
        if not math.isnan(listed.states[row, 0]):
            _place(vehicle, moment, row)
    for row, vehicle_id in enumerate(seen.vehicle_ids.tolist()):
        position, siamese, reranking = seen.evidence[row].tolist()
        observation = msg.Observation(
            camera=moment.cameras[seen.cameras[row]],
            stamp=time_message(seen.stamps_ns[row]),
            track_id=int(seen.track_ids[row]),
            box=box_message(seen.boxes[row]),
            score=float(seen.scores[row]),
            label=msg.Label(value=int(seen.labels[row])),
            match_probability=float(seen.match_probabilities[row]),
            position_evidence=position,
            siamese_evidence=siamese,
            reranking_evidence=reranking,
        )
        vehicles[vehicle_id].observations.append(observation)
    return msg.MergedVehicleArray(
        header=header_message(moment.stamp_ns, frame),
        vehicles=list(vehicles.values()),
        live_cameras=list(moment.cameras),
    )


def _place(vehicle: Message, moment: Moment, row: int) -> None:
    listed = moment.vehicles
    x, y, vx, vy = listed.states[row].tolist()
    length, width, height = listed.sizes[row].tolist()
    half_turn = listed.headings[row] / 2
    vehicle.has_position = True
    vehicle.pose.pose = pose_message(
        [x, y, listed.ground_heights[row] + height / 2],
        [0, 0, math.sin(half_turn), math.cos(half_turn)],
    )
    vehicle.twist.twist.linear = Vector3(x=vx, y=vy)
    vehicle.size = Vector3(x=length, y=width, z=height)
    pose, twist = np.diag(_POSE_VARIANCES), np.diag(_TWIST_VARIANCES)
    pose[:2, :2], pose[5, 5] = listed.covariances[row, :2, :2], listed.heading_variances[row]
    twist[:2, :2] = listed.covariances[row, 2:, 2:]
    vehicle.pose.covariance, vehicle.twist.covariance = pose.ravel(), twist.ravel()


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
