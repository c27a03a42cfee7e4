// Draws skeletons on a floor, in perspective, far to near.

const INK = "#52606d";
const UNCOLORED = "#9aa5b1";
const CONTACT = "#22a06b";
const FLESH = "rgba(96, 125, 155, 0.16)";
const FONT = "12px system-ui, sans-serif";
const TILE_LEGS = 0.5;
const MARGIN = 12; // pixels between the bodies and the edge of their view
const MOST_FRAMED_POSES = 1500;
const HOME = { yaw: 0.6, pitch: 0.22, zoom: 1 };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The colour at a share of the way through "#rrggbb" stops.
function colorAt(stops, share) {
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  const part = (stop, at) => parseInt(stops[stop].slice(at, at + 2), 16);
  const mix = (at) => part(low, at) + (part(low + 1, at) - part(low, at)) * (place - low);
  return `rgb(${[1, 3, 5].map((at) => Math.round(mix(at)))})`;
}

// Clears a canvas at its present size, and returns a pen that works in CSS pixels.
function freshPen(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: FONT, lineCap: "round", lineJoin: "round" });
}

function trace(pen, points) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
}

function stroke(pen, points, color, width) {
  trace(pen, points);
  Object.assign(pen, { strokeStyle: color, lineWidth: width }).stroke();
}

function disc(pen, { x, y }, radius, color) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: color }).fill();
}

// One view of the floor, whose camera follows a body's hips.
class Pane {
  constructor(pen, box, orbit, hips, bodyHeight, bounds) {
    Object.assign(this, { pen, box, bodyHeight });
    const above = hips[1] - clamp(hips[1], 0, 0.75 * bodyHeight);
    this.target = [hips[0], 0.46 * bodyHeight + above, hips[2]];
    this.distance = 3.5 * bodyHeight;
    const { side, top, bottom } = bounds;
    const fitting = Math.min((box.width / 2 - MARGIN) / side, (box.height - 2 * MARGIN) / (bottom - top));
    const usual = (0.76 * Math.min(box.height, 1.1 * box.width) * this.distance) / bodyHeight;
    this.focal = orbit.zoom * Math.max(Math.min(usual, fitting), 1);
    this.horizon = box.height / 2 - (this.focal * (top + bottom)) / 2;
    this.turns = [orbit.yaw, orbit.pitch].flatMap((angle) => [Math.cos(angle), Math.sin(angle)]);
  }

  project(place) {
    const [x, y, z] = place.map((value, axis) => value - this.target[axis]);
    const [cosYaw, sinYaw, cosPitch, sinPitch] = this.turns;
    const toward = x * sinYaw + z * cosYaw;
    const depth = this.distance - (toward * cosPitch + y * sinPitch);
    const scale = this.focal / Math.max(depth, 0.05 * this.distance);
    return {
      x: this.box.left + this.box.width / 2 + (x * cosYaw - z * sinYaw) * scale,
      y: this.horizon - (y * cosPitch - toward * sinPitch) * scale,
      depth,
      scale,
    };
  }

  onFloor([x, , z]) {
    return this.project([x, 0, z]);
  }

  drawFloor() {
    const radius = Math.min(Math.ceil((2 * this.bodyHeight) / TILE_LEGS), 24);
    const [atX, atZ] = [this.target[0] / TILE_LEGS, this.target[2] / TILE_LEGS];
    for (let i = Math.floor(atX) - radius; i <= atX + radius; i++) {
      for (let k = Math.floor(atZ) - radius; k <= atZ + radius; k++) {
        const fade = 1 - Math.hypot(i + 0.5 - atX, k + 0.5 - atZ) / radius;
        if (fade <= 0) continue;
        const corners = [[i, k], [i + 1, k], [i + 1, k + 1], [i, k + 1]];
        trace(this.pen, corners.map(([x, z]) => this.onFloor([x * TILE_LEGS, 0, z * TILE_LEGS])));
        this.pen.fillStyle = `rgba(96, 125, 155, ${fade * ((i + k) & 1 ? 0.26 : 0.1)})`;
        this.pen.fill();
      }
    }
  }

  drawShadow(figure, places) {
    this.pen.beginPath();
    figure.points.forEach(({ parent }, at) => {
      const [from, to] = [places[parent] ?? places[at], places[at]].map((p) => this.onFloor(p));
      this.pen.moveTo(from.x, from.y);
      this.pen.lineTo(to.x, to.y);
    });
    const lineWidth = 0.03 * this.onFloor(this.target).scale;
    Object.assign(this.pen, { strokeStyle: "rgba(31, 41, 51, 0.14)", lineWidth }).stroke();
  }

  // A ring on the floor, and a thread up to the foot that should stand on it.
  drawContact(place) {
    const ring = Array.from({ length: 25 }, (_, step) => {
      const angle = (step * Math.PI) / 12;
      return this.onFloor([place[0] + 0.08 * Math.cos(angle), 0, place[2] + 0.08 * Math.sin(angle)]);
    });
    stroke(this.pen, ring, CONTACT, 2);
    stroke(this.pen, [this.onFloor(place), this.project(place)], CONTACT, 1);
  }

  drawBody(figure, places, colorOf) {
    const seen = places.map((place) => this.project(place));
    const ends = seen.slice(seen.length - 2 * figure.radii.length);
    figure.radii.forEach((radius, at) => {
      const [from, to] = ends.slice(2 * at, 2 * at + 2);
      // A line of no length would draw nothing, and a sphere is one.
      stroke(this.pen, [from, { x: to.x + 0.01, y: to.y }], FLESH, radius * (from.scale + to.scale));
    });
    const bones = figure.points.slice(1, seen.length - ends.length).map((point, at) => {
      return { ...point, ends: [seen[point.parent], seen[at + 1]] };
    });
    const depth = ({ ends }) => ends[0].depth + ends[1].depth;
    for (const { ends, shape, row } of bones.sort((a, b) => depth(b) - depth(a))) {
      const [from, to] = ends;
      const width = from.scale * this.bodyHeight * (shape === "thin" ? 0.007 : 0.021);
      if (shape === "limb") stroke(this.pen, ends, "rgba(255, 255, 255, 0.75)", width + 2);
      stroke(this.pen, ends, colorOf(row), width);
      if (shape === "head") {
        const middle = { x: 0.4 * from.x + 0.6 * to.x, y: 0.4 * from.y + 0.6 * to.y };
        disc(this.pen, middle, 0.095 * from.scale, colorOf(row));
      }
      if (shape === "limb") disc(this.pen, from, 0.22 * width, "#fff");
    }
  }
}

// How far the bodies ever reach in the first view, at a focal length of one.
function boundsOf(recording, bodyHeight) {
  const bounds = { side: 0, top: 0, bottom: 0 };
  const [noBox, centred] = [{ left: 0, width: 0, height: 0 }, { side: 1, top: -1, bottom: 1 }];
  const step = Math.ceil(recording.samples / MOST_FRAMED_POSES);
  for (const figure of recording.figures) {
    for (let sample = 0; sample < recording.samples; sample += step) {
      const places = recording.pose(figure, recording.frames[sample]);
      const pane = new Pane(null, noBox, HOME, places[0], bodyHeight, centred);
      const firstEnd = places.length - 2 * figure.radii.length;
      places.forEach((place, at) => {
        const { x, y, scale } = pane.project(place);
        const radius = (figure.radii[(at - firstEnd) >> 1] ?? 0) * scale;
        bounds.side = Math.max(bounds.side, Math.abs(x) + radius);
        bounds.top = Math.min(bounds.top, y - radius);
        bounds.bottom = Math.max(bounds.bottom, y + radius);
      });
    }
  }
  return bounds;
}

class Stage {
  constructor(canvas, recording, redraw) {
    Object.assign(this, { canvas, recording, orbit: { ...HOME } });
    this.bodyHeight = Math.max(...recording.figures.map((figure) => figure.height), 1) + 0.2;
    this.bounds = boundsOf(recording, this.bodyHeight);
    const on = (type, change) =>
      canvas.addEventListener(type, (event) => change(event, this.orbit) && redraw(), { passive: false });
    on("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    on("pointermove", (event, orbit) => {
      if (!event.buttons) return false;
      orbit.yaw -= event.movementX * 0.01;
      orbit.pitch = clamp(orbit.pitch + event.movementY * 0.01, -0.15, 1.5);
      return true;
    });
    on("wheel", (event, orbit) => {
      if (!event.ctrlKey && !event.metaKey) return false; // a plain wheel scrolls the notebook
      event.preventDefault();
      orbit.zoom = clamp(orbit.zoom * Math.exp(-0.003 * clamp(event.deltaY, -60, 60)), 0.3, 8);
      return true;
    });
    on("dblclick", (_, orbit) => Object.assign(orbit, HOME));
  }

  draw({ frame, measure, overlay }) {
    const { recording, canvas } = this;
    const pen = freshPen(canvas);
    const bodies = recording.figures.map((figure, at) => ({
      figure,
      places: recording.pose(figure, frame),
      caption: recording.roles.length ? `${["Source", "Result"][at]}: ${figure.title}` : figure.title,
      colorOf: (row) => {
        if (at === 0 || row < 0) return at === 0 && !overlay ? INK : UNCOLORED;
        return colorAt(recording.colors.bone, recording.worst(measure, [row], frame));
      },
    }));
    const groups = overlay ? [bodies] : bodies.map((body) => [body]);
    const contacts = recording.contacts[recording.sampleAt(frame)];
    const width = canvas.clientWidth / groups.length;
    groups.forEach((group, at) => {
      this.drawPane(pen, { left: at * width, width, height: canvas.clientHeight }, group, contacts);
    });
  }

  // The last body leads: the others are drawn with their hips above the same spot.
  drawPane(pen, box, bodies, contacts) {
    const { figure, places } = bodies.at(-1);
    const pane = new Pane(pen, box, this.orbit, places[0], this.bodyHeight, this.bounds);
    pen.save();
    pen.beginPath();
    pen.rect(box.left && box.left + 3, 0, box.width, box.height);
    pen.clip();
    pen.clearRect(box.left, 0, box.width, box.height);
    Object.assign(pen, { fillStyle: "#f5f7fa" }).fill();
    pane.drawFloor();
    pane.drawShadow(figure, places);
    figure.feet.forEach((point, bit) => (contacts >> bit) & 1 && pane.drawContact(places[point]));
    for (const body of bodies) {
      const shift = [places[0][0] - body.places[0][0], 0, places[0][2] - body.places[0][2]];
      const moved = body.places.map((place) => place.map((value, axis) => value + shift[axis]));
      pane.drawBody(body.figure, moved, body.colorOf);
    }
    pen.fillStyle = INK;
    bodies.forEach(({ caption }, line) => pen.fillText(caption, box.left + 12, 20 + 16 * line));
    pen.restore();
  }
}
