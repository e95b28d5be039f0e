"""The life cycle, clock and diagnostics that perception and fusion share."""

import time
from abc import abstractmethod
from collections.abc import Callable

from lifecycle_msgs.srv import ChangeState
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNodeMixin, State, TransitionCallbackReturn
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.errors import InputError
from reid_ros.ros.diagnostics import Diagnostics
from reid_ros.ros.graph import Subscriptions, every
from reid_ros.ros.interface import OPTIONS
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.site_clock import SiteClock
from reid_ros.ros.status import Status


class ManagedNode(LifecycleNodeMixin, ConfiguredNode):  # type: ignore[misc]
    """Configuring loads, and cleaning up unloads. Only an active node subscribes and publishes."""

    def __init__(self, name: str, on_loss: Callable[[str, int], None] | None = None) -> None:
        ConfiguredNode.__init__(self, name, OPTIONS[name], settings=True)
        LifecycleNodeMixin.__init__(self)
        self.following = Subscriptions(self, on_loss)
        self.loaded = self.active = False
        self._failure: Exception | None = None
        self._diagnostics = Diagnostics(self)
        self._site_clock = None
        if self.get_parameter("use_sim_time").value:
            clock = self._site_clock = SiteClock()
            self.create_subscription(
                Clock,
                "/clock",
                lambda tick: clock.tell(stamp_ns(tick.clock)),
                qos_profile_sensor_data,
            )
        self._change_state = self._service_change_state.callback
        self._service_change_state.callback = self._on_change_state
        every(self, 0.25, lambda: self.discover() if self.active else None)
        every(self, 1.0, self._diagnose)

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def unload(self) -> None: ...

    @abstractmethod
    def discover(self) -> None: ...

    @abstractmethod
    def statuses(self) -> list[Status]:
        """The node's own first."""

    def pause(self) -> None:
        """Called when it stops being active."""

    def autostart(self) -> None:
        if self.options["autostart"]:
            self.trigger_configure()
            if self._failure:
                raise self._failure
            self.trigger_activate()

    def now_ns(self) -> int:
        return self._site_clock.now_ns() if self._site_clock else time.time_ns()

    def on_configure(self, _: State) -> TransitionCallbackReturn:
        self._failure = None
        try:
            self.load()
        except Exception as error:  # rclpy would swallow it.
            self._failure = error
            return TransitionCallbackReturn.FAILURE
        self.loaded = True
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: State) -> TransitionCallbackReturn:
        self.active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: State) -> TransitionCallbackReturn:
        if self.active:
            self.pause()
        self.active = False
        self.following.keep(())
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: State) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        if self.loaded:
            self.loaded = False
            self.unload()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup

    def destroy_node(self) -> None:
        self.on_cleanup(None)
        super().destroy_node()

    def _on_change_state(self, request: Message, response: Message) -> ChangeState.Response:
        """rclpy ends the process when it is asked for a transition that its state lacks."""
        try:
            return self._change_state(request, response)
        except rclpy_implementation.RCLError:
            return ChangeState.Response(success=False)

    def _diagnose(self) -> None:
        if self.active:
            statuses = self.statuses()
            statuses[0].warnings += self._site_clock.problems() if self._site_clock else []
        elif self._failure:
            cause = self._failure if isinstance(self._failure, InputError) else repr(self._failure)
            statuses = [Status(errors=[f"It can't be configured: {cause}"])]
        else:
            state, name = self._state_machine.current_state[1], self.get_fully_qualified_name()
            steps = {"unconfigured": "configure", "inactive": "activate"}
            way_out = (
                f"ros2 lifecycle set {name} {steps[state]}" if state in steps else "Restart it."
            )
            statuses = [Status(warnings=[f"It is {state}, and so has no output. {way_out}"])]
        self._diagnostics.publish(statuses, self.now_ns())
