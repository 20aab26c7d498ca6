"""Design controllers that swing a pendulum to an angle and hold it there, whatever its mass.

python examples/pendulum.py [RUN]
"""

import sys
import tempfile

import numpy as np

from islands import Job, run_job


def dynamics(t, x, u, p):
    angle, speed = x
    inertia = p["mass"] * 0.5**2
    return np.array([speed, (u[0] - 0.05 * speed - p["mass"] * 9.81 * 0.5 * np.sin(angle)) / inertia])


if __name__ == "__main__":
    job = Job(
        plant={"dynamics": "pendulum:dynamics", "states": ["angle", "speed"], "inputs": ["torque"]},
        scenarios={
            "count": 8,
            "duration": 3,
            "sample_time": 0.02,
            "saturation": 10,
            "target": [0.3, 1.2],
            "noise": 0.002,
            "delay": 0.02,
            "disturbance": [-1, 1],
            "parameters": {"mass": [0.8, 1.2]},
        },
        limits={"mean_overshoot": 10},
        epochs=3,
        generations=8,
        workers=1,
    )
    front, _ = run_job(job, sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp(prefix="pendulum-"))
    print(front, front[front.pick], sep="\n\n")
