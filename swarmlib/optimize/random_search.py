"""Uniform sampling: the control that every other optimiser should beat."""

from .swarm import Optimizer, Swarm


class RandomSearch(Optimizer):
    """Each iteration draws a whole new population."""

    def step(self, swarm: Swarm) -> None:
        swarm.move_to(swarm.uniform())
