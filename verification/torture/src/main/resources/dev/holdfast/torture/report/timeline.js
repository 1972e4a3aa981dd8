'use strict';
const $ = id => document.getElementById(id);
const run = JSON.parse($('run').textContent);
const SECOND = 1e6, LEFT = 100, AXIS = 20, FAULT_ROW = 20, HOLD_ROW = 10, MARKS = 10;
const CLIENTS = ['#2a6fbb', '#1b9e77', '#8e5bb5'];
const COLOUR = {harmless: '#d5dbe3', outage: '#f6d488', forgets: '#f0a6a0', excused: '#c77700', broken: '#c1121f', lost: '#1c2430'};
const ENDINGS = ['released', 'lost', 'never ended: its client was killed'];
const broken = run.findings.filter(finding => !finding.excuse);
const seconds = (time, digits = 3) => (time / SECOND).toFixed(digits) + ' s';
const faultColour = fault => fault.forgotten.length ? COLOUR.forgets : fault.impact === 'NONE' ? COLOUR.harmless : COLOUR.outage;

const names = run.names.filter(name => name.holds.length);
const namesTop = AXIS + (run.clients + 1) * FAULT_ROW + 6;
const laneHeight = MARKS + run.clients * HOLD_ROW + 4;
let start = 0, width = Math.min(run.length, 60 * SECOND);
/** What is drawn, for the pointer: left, top, width, height and a function that describes it. */
let spots = [];

function pen(canvas, height) {
  const scale = devicePixelRatio;
  canvas.style.height = height + 'px';
  canvas.width = canvas.clientWidth * scale;
  canvas.height = height * scale;
  const context = canvas.getContext('2d');
  context.scale(scale, scale);
  context.font = '12px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

function box(context, colour, left, top, wide, high) {
  context.fillStyle = colour;
  context.fillRect(left, top, Math.max(wide, 1), high);
}

function write(context, text, left, middle) {
  context.fillStyle = COLOUR.lost;
  context.fillText(text, left, middle);
}

const plotWidth = () => $('detail').clientWidth - LEFT;

function drawOverview() {
  const context = pen($('overview'), 30), scale = plotWidth() / run.length;
  write(context, seconds(run.length, 0), 0, 15);
  for (const fault of run.faults) {
    box(context, faultColour(fault), LEFT + fault.start * scale, 3 + (fault.client + 1) * 6, (fault.end - fault.start) * scale, 5);
  }
  broken.forEach(finding => box(context, COLOUR.broken, LEFT + finding.time * scale - 1, 0, 3, 30));
  context.strokeRect(LEFT + start * scale, 1, Math.max(width * scale - 1, 2), 28);
}

function drawDetail() {
  const height = namesTop + names.length * laneHeight, context = pen($('detail'), height), scale = plotWidth() / width;
  const visible = (from, to) => to >= start && from <= start + width;
  const x = time => LEFT + (time - start) * scale;
  spots = [];
  const step = [1, 2, 5, 10].map(n => n * 10 ** Math.floor(Math.log10(width / 10))).find(n => n >= width / 10);
  for (let time = Math.ceil(start / step) * step; time < start + width; time += step) {
    box(context, '#eceff3', x(time), 0, 1, height);
    write(context, seconds(time, Math.max(0, 6 - Math.floor(Math.log10(step)))), x(time) + 3, 8);
  }
  for (const fault of run.faults.filter(fault => visible(fault.start, fault.end))) {
    const left = Math.max(x(fault.start), LEFT), wide = Math.max(x(fault.end) - left, 3);
    const top = AXIS + (fault.client + 1) * FAULT_ROW;
    box(context, faultColour(fault), left, top, wide, FAULT_ROW - 3);
    if (context.measureText(fault.name).width < wide - 4) write(context, fault.name, left + 3, top + 9);
    spots.push([left, top, wide, FAULT_ROW, () => `${fault.name}\n${seconds(fault.start)} to ${seconds(fault.end)}`
        + (fault.forgotten.length ? `\nMay lose the data of: ${fault.forgotten.join(', ')}` : '')]);
    names.forEach((name, lane) => fault.forgotten.includes(name.label)
        && box(context, COLOUR.forgets + '55', left, namesTop + lane * laneHeight, wide, laneHeight));
  }
  names.forEach((name, lane) => {
    const top = namesTop + lane * laneHeight, drawnTo = [];
    box(context, '#d5dbe3', 0, top, LEFT + scale * width, 1);
    for (const [from, length, client, weight, ending, token] of name.holds) {
      if (!visible(from, from + length)) continue;
      const left = Math.max(x(from), LEFT), right = Math.min(Math.max(x(from + length), left + 1), x(start + width));
      // Many holds fall on one pixel in a long run.
      if (!ending && right < drawnTo[client] + 0.5 && left > drawnTo[client] - 1.5) continue;
      drawnTo[client] = right;
      const row = top + MARKS + client * HOLD_ROW, shared = weight < name.capacity;
      box(context, CLIENTS[client % CLIENTS.length] + (shared ? '77' : ''), left, row, right - left, HOLD_ROW - 2);
      if (ending) box(context, COLOUR.lost, right - 1, row - 1, 2, HOLD_ROW);
      spots.push([left, row, right - left, HOLD_ROW, () => `${name.label}, client ${client}${shared ? ', share ' + weight : ''}\n`
          + `token ${token}\nfrom ${seconds(from, 6)} for ${length / 1000} ms, ${ENDINGS[ending]}`]);
    }
  });
  for (const finding of [...run.findings.filter(finding => finding.excuse), ...broken]) {
    if (!visible(finding.time, finding.time)) continue;
    const lane = names.findIndex(name => name.label === finding.name), left = x(finding.time);
    const top = lane < 0 ? AXIS - 8 : namesTop + lane * laneHeight + 2;
    if (!finding.excuse) box(context, COLOUR.broken, left, AXIS, 1, height);
    box(context, finding.excuse ? COLOUR.excused : COLOUR.broken, left - 3, top, 7, 6);
    spots.push([left - 3, top, 7, 7, () => `${finding.promise}: ${finding.excuse || 'BROKEN'}\n${finding.text}`]);
  }
  for (let client = -1; client < run.clients; client++) {
    write(context, client < 0 ? 'servers' : 'client ' + client, 0, AXIS + (client + 1) * FAULT_ROW + 9);
  }
  names.forEach((name, lane) => write(context, name.label, 0, namesTop + (lane + 0.5) * laneHeight));
}

function show(from, span) {
  width = Math.min(Math.max(span, 1000), run.length);
  start = Math.min(Math.max(from, 0), run.length - width);
  drawOverview();
  drawDetail();
}

function zoom(factor, share = 0.5) {
  show(start + width * share * (1 - factor), width * factor);
}

function list() {
  const chosen = $('filter').value;
  $('findings').replaceChildren();
  for (const finding of chosen ? run.findings.filter(finding => finding.promise === chosen) : broken) {
    const row = $('findings').insertRow();
    row.className = finding.excuse ? '' : 'broken';
    row.onclick = () => {
      show(finding.time - 5 * SECOND, 10 * SECOND);
      $('overview').scrollIntoView({block: 'nearest'});
    };
    for (const text of [seconds(finding.time), finding.promise, finding.name, finding.text, finding.excuse]) {
      row.insertCell().textContent = text;
    }
  }
}

function point(event) {
  if (event.buttons) return show(start - event.movementX / plotWidth() * width, width);
  const spot = spots.findLast(([left, top, wide, high]) => event.offsetX >= left - 2 && event.offsetX <= left + wide + 2
      && event.offsetY >= top && event.offsetY < top + high);
  $('tip').textContent = spot ? spot[4]() : '';
  Object.assign($('tip').style, {
    display: spot ? 'block' : 'none', left: Math.min(event.clientX + 12, innerWidth - 440) + 'px', top: event.clientY + 14 + 'px'
  });
}

$('title').textContent = run.title;
$('summary').textContent = run.summary;
$('verdict').textContent = broken.length ? broken.length + ' broken' : 'no promise broken';
$('verdict').className = broken.length ? 'broken' : '';
for (const [colour, text] of [
  ...CLIENTS.slice(0, run.clients).map((colour, client) => [colour, 'client ' + client + ' holds']),
  [CLIENTS[0] + '77', 'a shared hold'], [COLOUR.lost, 'lease lost'], [COLOUR.harmless, 'harmless fault'], [COLOUR.outage, 'outage'],
  [COLOUR.forgets, 'may lose data'], [COLOUR.excused, 'not promised'], [COLOUR.broken, 'broken']]) {
  const entry = $('legend').appendChild(document.createElement('span'));
  entry.appendChild(document.createElement('i')).style.background = colour;
  entry.append(text);
  $('legend').append(' ');
}
$('filter').add(new Option(`Broken (${broken.length})`, ''));
for (const promise of new Set(run.findings.map(finding => finding.promise))) {
  $('filter').add(new Option(`${promise} (${run.findings.filter(finding => finding.promise === promise).length})`, promise));
}
$('filter').selectedIndex = broken.length || !run.findings.length ? 0 : 1;
$('filter').onchange = list;
$('in').onclick = () => zoom(0.5);
$('out').onclick = () => zoom(2);
$('all').onclick = () => show(0, run.length);
$('overview').onclick = event => show((event.offsetX - LEFT) / plotWidth() * run.length - width / 2, width);
$('detail').onpointermove = point;
$('detail').onpointerleave = () => $('tip').style.display = 'none';
$('detail').onwheel = event => {
  event.preventDefault();
  zoom(event.deltaY > 0 ? 1.25 : 0.8, (event.offsetX - LEFT) / plotWidth());
};
onresize = () => show(start, width);
list();
show(broken.length ? broken[0].time - width / 2 : (run.faults[0]?.start ?? 0) - 2 * SECOND, width);
