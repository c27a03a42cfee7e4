// Ties the controls to the stage and the charts. Names reach the page only as text.

const element = (id) => document.getElementById(id);
const REAL_ERROR = 3;

class Player {
  frame = 0;
  playing = false;

  constructor(recording) {
    this.recording = recording;
    const seek = (frame, rows) => this.seek(frame ?? this.frame, rows);
    this.views = [
      new Stage(element("stage"), recording, () => this.draw()),
      new Curve(element("curve"), recording, seek),
      new HeatMap(element("heat"), recording, seek),
    ];
    this.fillControls();
    this.listen();
    this.draw();
  }

  fillControls() {
    const { measures, roles, findings, colors, lastFrame } = this.recording;
    const fill = (id, labels) => element(id).append(...labels.map((label) => new Option(label)));
    fill("measure", measures.map(({ label }) => label));
    fill("role", ["Worst role", ...roles]);
    fill("finding", ["Go to a finding", ...findings.map(({ message }) => message)]);
    element("measure").selectedIndex = REAL_ERROR;
    element("finding").hidden = !findings.length;
    element("time").max = lastFrame;
    element("ramp").style.background = `linear-gradient(to right, ${colors.bone})`;
    element("player").classList.toggle("alone", !roles.length);
  }

  listen() {
    element("play").onclick = () => this.setPlaying(!this.playing);
    element("time").oninput = (event) => this.seek(event.target.valueAsNumber);
    for (const id of ["measure", "role", "overlay"]) element(id).onchange = () => this.draw();
    element("finding").onchange = ({ target }) => {
      const finding = this.recording.findings[target.selectedIndex - 1];
      if (finding) this.seek(finding.frame, [this.recording.roles.indexOf(finding.role)]);
    };
    new ResizeObserver(() => this.draw()).observe(element("scene"));
  }

  get measure() {
    return this.recording.measures[element("measure").selectedIndex];
  }

  // Of several rows, the curve shows the one that is worst at this frame.
  seek(frame, rows) {
    this.frame = frame;
    if (rows) {
      const error = (row) => (row < 0 ? 0 : this.recording.worst(this.measure, [row], frame));
      element("role").selectedIndex = 1 + rows.reduce((a, b) => (error(b) > error(a) ? b : a));
    }
    this.setPlaying(false);
  }

  setPlaying(playing) {
    this.playing = playing;
    this.frame = Math.floor(this.frame);
    element("play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    if (playing) this.request = requestAnimationFrame((now) => this.advance(now, now));
    this.draw();
  }

  advance(before, now) {
    const { fps, lastFrame } = this.recording;
    const seconds = Math.min((now - before) / 1000, 0.25) * element("speed").value;
    this.frame = (this.frame + seconds * fps) % (lastFrame + 1);
    this.request = requestAnimationFrame((later) => this.advance(now, later));
    this.draw();
  }

  draw() {
    const { recording, frame, measure } = this;
    const chosen = element("role").selectedIndex - 1;
    const rows = chosen < 0 ? [...recording.roles.keys()] : [chosen];
    const state = { frame, measure, rows, overlay: element("overlay").checked };
    for (const view of this.views) view.draw(state);
    element("time").value = Math.floor(frame);
    element("clock").value = `frame ${Math.floor(frame)} · ${(frame / recording.fps).toFixed(2)} s`;
    element("full-scale").textContent = amount(measure, 1);
  }
}

new Player(await Recording.read(element("recording").textContent));
element("player").dataset.ready = "true";
