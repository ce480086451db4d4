// Memoization of values that every frame needs, but that change only with the UI state.

/** @type {WeakMap<Function, {inputs: unknown[], result: unknown}>} */
const lastResults = new WeakMap();

/**
 * Returns `compute(...inputs)`, cached from the last call of `compute` if `inputs` are identical.
 * @template {unknown[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute @param {Inputs} inputs
 */
export function memoize(compute, ...inputs) {
  let last = lastResults.get(compute);
  if (!last || last.inputs.some((input, i) => input !== inputs[i]))
    lastResults.set(compute, (last = { inputs, result: compute(...inputs) }));
  return /** @type {Result} */ (last.result);
}
