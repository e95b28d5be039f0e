// What the map and the cameras' views both draw with.

// Clears the canvas, and lets it be drawn on in CSS pixels.
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "600 11px system-ui, sans-serif";
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}

// A label whose bottom left corner is at x and y.
function tag(pen, text, x, y, background) {
  const [red, green, blue] = background.match(/\w\w/g).map(digits => parseInt(digits, 16));
  pen.fillStyle = background;
  pen.fillRect(x, y - 13, pen.measureText(text).width + 6, 13);
  pen.fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue > 115 ? "#0b0f16" : "#fff";
  pen.fillText(text, x + 3, y - 2.5);
}

function stroke(pen, points, colour, width) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

// The id of the target {id, x, y, reach} that a click is nearest to, if it is within reach.
function clicked(targets, event) {
  const distance = target => Math.hypot(target.x - event.offsetX, target.y - event.offsetY);
  return targets.filter(target => distance(target) <= Math.max(target.reach, 12))
    .sort((a, b) => distance(a) - distance(b))[0]?.id;
}
