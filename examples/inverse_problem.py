"""Finds a rod's conductivity from its temperatures, by gradient descent through the solve."""

import jax
import jax.numpy as jnp
import numpy as np

import krylith.jax

jax.config.update("jax_enable_x64", True)

# Cell k lies between points k and k + 1. The right end is held at zero, and heat enters at the left.
cells = 20
left, right = np.arange(cells), np.arange(1, cells)
pattern = np.r_[left, right, right, right - 1], np.r_[left, right, right - 1, right]
heat = np.eye(cells)[0]


def temperatures(log_conductivity: jax.Array) -> jax.Array:
    k = jnp.exp(log_conductivity)
    return krylith.jax.solve(pattern, heat, values=jnp.concatenate([k, k[:-1], -k[:-1], -k[:-1]]))


truth = jnp.log(1 + jnp.exp(-(((left - 8) / 3) ** 2)))
measured = temperatures(truth)


@jax.jit
@jax.value_and_grad
def misfit(log_conductivity: jax.Array) -> jax.Array:
    return jnp.sum(jnp.diff(temperatures(log_conductivity) - measured, append=0) ** 2)


guess = jnp.zeros(cells)
for step in range(121):
    value, gradient = misfit(guess)
    guess -= 0.4 * gradient
    if step % 30 == 0:
        print(f"step {step:3}: misfit {value:.1e}, largest error {abs(guess - truth).max():.1e}")
assert abs(guess - truth).max() < 1e-6
