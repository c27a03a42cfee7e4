// The curve and the heat map. Both keep their picture, and redraw only the cursor while playing.

const GUTTER = 124;
const AXIS_HEIGHT = 18;
const HEAT_ROW_HEIGHT = 13;

function amount(measure, share) {
  const value = share * measure.fullScale;
  return measure.unit === "°" ? `${+value.toFixed(1)}°` : `${+value.toFixed(3)} ${measure.unit}`;
}

class TimeChart {
  constructor(canvas, recording, seek) {
    Object.assign(this, { canvas, recording });
    const point = (event) => {
      if (!event.buttons) return;
      canvas.setPointerCapture(event.pointerId);
      const share = clamp((event.offsetX - GUTTER) / this.width, 0, 1);
      const frame = Math.min(Math.floor(share * this.frames), recording.lastFrame);
      seek(event.offsetX < GUTTER ? null : frame, this.rowsAt?.(event.offsetY));
    };
    canvas.addEventListener("pointerdown", point);
    canvas.addEventListener("pointermove", point);
  }

  get width() {
    return this.canvas.clientWidth - GUTTER;
  }

  get frames() {
    return this.recording.lastFrame + 1;
  }

  xOf(frame) {
    return GUTTER + ((frame + 0.5) / this.frames) * this.width;
  }

  // The worst error in each column; a column is a frame, or a pixel if that is wider.
  columns(measure, rows) {
    const count = Math.min(this.frames, this.width);
    const edge = (column) => Math.floor((column * this.frames) / count);
    return Array.from({ length: count }, (_, column) =>
      this.recording.worst(measure, rows, edge(column), edge(column + 1) - 1),
    );
  }

  draw(state) {
    const { clientWidth, clientHeight } = this.canvas;
    if (this.width <= 0) return;
    const pen = freshPen(this.canvas);
    const key = [clientWidth, devicePixelRatio, state.measure.label, state.rows].join();
    if (key === this.key) {
      pen.putImageData(this.picture, 0, 0);
    } else {
      this.paint(pen, state);
      this.key = key;
      this.picture = pen.getImageData(0, 0, this.canvas.width, this.canvas.height);
    }
    const x = this.xOf(state.frame);
    stroke(pen, [{ x, y: 0 }, { x, y: clientHeight - (this.axisHeight ?? 0) }], "#1f2933", 1);
    this.annotate?.(pen, state);
  }
}

class Curve extends TimeChart {
  axisHeight = AXIS_HEIGHT;

  paint(pen, { measure, rows }) {
    const bottom = this.canvas.clientHeight - AXIS_HEIGHT;
    const values = this.columns(measure, rows);
    const top = Math.ceil(3 * Math.max(0.3, ...values)) / 3;
    const line = values.map((value, column) => ({
      x: GUTTER + ((column + 0.5) * this.width) / values.length,
      y: bottom - (value / top) * (bottom - 2),
    }));
    Object.assign(pen, { fillStyle: "#f5f7fa" }).fillRect(GUTTER, 0, this.width, bottom);
    trace(pen, [{ x: line[0].x, y: bottom }, ...line, { x: line.at(-1).x, y: bottom }]);
    Object.assign(pen, { fillStyle: "rgba(47, 127, 184, 0.15)" }).fill();
    stroke(pen, line, this.recording.colors.bone[0], 1.5);
    for (const { frame } of this.recording.findings) {
      disc(pen, { x: this.xOf(frame), y: bottom }, 3.5, this.recording.colors.bone.at(-1));
    }
    Object.assign(pen, { fillStyle: INK, textAlign: "right" });
    pen.fillText(amount(measure, top), GUTTER - 6, 11);
    pen.fillText("0", GUTTER - 6, bottom);
    this.paintFrameNumbers(pen, bottom + AXIS_HEIGHT - 3);
  }

  paintFrameNumbers(pen, y) {
    const least = Math.max((90 * this.frames) / this.width, 1);
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * decade).find((size) => size >= least);
    pen.textAlign = "center";
    for (let frame = 0; this.xOf(frame) < GUTTER + this.width - 20; frame += step) {
      pen.fillText(frame || "frame 0", this.xOf(frame), y);
    }
  }

  annotate(pen, { measure, rows, frame }) {
    Object.assign(pen, { fillStyle: "#1f2933", textAlign: "right", font: `600 ${FONT}` });
    pen.fillText(amount(measure, this.recording.worst(measure, rows, frame)), GUTTER - 6, 44);
  }
}

class HeatMap extends TimeChart {
  constructor(canvas, recording, seek) {
    super(canvas, recording, seek);
    const bands = new Map(); // a finger's joints share one band
    recording.roles.forEach((role, row) => {
      const label = role.replace(/_(metacarpal|proximal|intermediate|distal)$/, "");
      bands.set(label, [...(bands.get(label) ?? []), row]);
    });
    this.bands = [...bands];
    canvas.style.height = `${bands.size * HEAT_ROW_HEIGHT}px`;
  }

  rowsAt(y) {
    return this.bands[clamp(Math.floor(y / HEAT_ROW_HEIGHT), 0, this.bands.length - 1)][1];
  }

  paint(pen, { measure, rows: chosen }) {
    this.bands.forEach(([label, rows], band) => {
      const y = band * HEAT_ROW_HEIGHT;
      const values = this.columns(measure, rows);
      const edge = (column) => GUTTER + Math.round((column * this.width) / values.length);
      values.forEach((value, column) => {
        pen.fillStyle = colorAt(this.recording.colors.heat, value);
        pen.fillRect(edge(column), y, edge(column + 1) - edge(column), HEAT_ROW_HEIGHT - 1);
      });
      const weight = chosen.length === 1 && rows.includes(chosen[0]) ? 700 : 400;
      Object.assign(pen, { fillStyle: INK, textAlign: "right" });
      pen.font = `${weight} 11px system-ui, sans-serif`;
      pen.fillText(label, GUTTER - 6, y + HEAT_ROW_HEIGHT - 3);
    });
  }
}
