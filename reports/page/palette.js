// The canvas takes its colours from the style sheet, so that both follow the theme.

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 * @param {boolean} isCrossed
 */
function createHatchPattern(context, colour, isCrossed) {
  const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const tileContext = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  const rising = "M-1 9L9 -1M-1 1L1 -1M7 9L9 7";
  tileContext.strokeStyle = colour;
  tileContext.lineWidth = isCrossed ? 0.8 : 1.8;
  tileContext.stroke(new Path2D(isCrossed ? `${rising}M-1 -1L9 9` : rising));
  return context.createPattern(tile, "repeat") ?? colour;
}

/** @param {CanvasRenderingContext2D} context @param {string | undefined} theme the active one */
export function readPalette(context, theme) {
  const style = getComputedStyle(context.canvas);
  const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  return {
    theme,
    font: style.fontFamily,
    panel: read("panel"),
    text: read("text"),
    muted: read("muted"),
    rule: read("rule"),
    grid: read("grid"),
    onSolid: read("on-solid"),
    run: read("run"),
    busy: read("busy"),
    wait: read("wait"),
    meanWait: read("mean-wait"),
    depth: read("depth"),
    waitEdge: read("wait-edge"),
    bound: createHatchPattern(context, read("wait"), false),
    stall: read("stall"),
    stallTint: read("stall-tint"),
    summary: read("summary"),
    overlay: read("overlay"),
    gap: createHatchPattern(context, read("gap"), true),
  };
}
