// Unpacks what recording.py wrote, and reads it by time.

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function unpackChannels(planes, samples) {
  const size = planes.length / 4;
  const channels = [];
  for (let first = 0; first < size; first += samples) {
    const channel = new Int32Array(samples);
    for (let i = 0, at = first, sum = 0; i < samples; i++, at++) {
      const low = planes[at] | (planes[size + at] << 8);
      const folded = low | (planes[2 * size + at] << 16) | (planes[3 * size + at] << 24);
      channel[i] = sum = (sum + ((folded >>> 1) ^ -(folded & 1))) | 0;
    }
    channels.push(channel);
  }
  return channels;
}

class Recording {
  static async read(json) {
    const { table, ...facts } = JSON.parse(json);
    return new Recording(facts, unpackChannels(await inflate(table), facts.samples));
  }

  constructor(facts, channels) {
    Object.assign(this, facts);
    [this.frames, this.contacts] = channels.splice(0, 2);
    for (const figure of this.figures) {
      for (const point of figure.points) point.channels = channels.splice(0, 3);
    }
    for (const measure of this.measures) measure.rows = channels.splice(0, this.roles.length);
    this.lastFrame = this.frames.at(-1);
  }

  // The last sample at or before a frame.
  sampleAt(frame) {
    let [low, high] = [0, this.samples - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.frames[middle] <= frame) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // Each point's [x, y, z], in leg lengths.
  pose(figure, frame) {
    const sample = this.sampleAt(frame);
    const next = Math.min(sample + 1, this.samples - 1);
    const share = (frame - this.frames[sample]) / (this.frames[next] - this.frames[sample] || 1);
    const places = [];
    for (const { parent, channels } of figure.points) {
      const from = places[parent] ?? [0, 0, 0];
      const steps = channels.map((values) => values[sample] * (1 - share) + values[next] * share);
      places.push(steps.map((step, axis) => from[axis] + step / this.stepsPerLeg));
    }
    return places;
  }

  // The worst error of some rows from one frame to another, as a share of full scale.
  worst(measure, rows, from, to = from) {
    const [first, last] = [this.sampleAt(from), this.sampleAt(to)];
    let steps = 0;
    for (const row of rows) {
      for (let i = first; i <= last; i++) steps = Math.max(steps, measure.rows[row][i]);
    }
    return steps / this.stepsPerFullScale;
  }
}
