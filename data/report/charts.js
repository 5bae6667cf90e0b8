// Draws each <figure data-chart> with Chart.js. host/report/document.hpp describes the data.
'use strict';

const setting = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const dashes = [[], [7, 4], [2, 3], [10, 3, 2, 3], [4, 4], [14, 5]];
const markers = ['circle', 'rectRot', 'triangle', 'rect', 'crossRot', 'star'];
const figureText = (value) => value.toLocaleString('en', value < 1000 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0});

function tickText(value, inBytes) {
  const powers = ['', 'Ki', 'Mi', 'Gi', 'Ti'];
  const power = Math.floor(Math.log2(value) / 10);
  if ((inBytes || value >= 65536) && power >= 0 && Number.isInteger(value / 1024 ** power)) {
    return `${value / 1024 ** power} ${powers[power]}${inBytes ? 'B' : ''}`;
  }
  return value >= 1e6 || (value > 0 && value < 0.001) ? Number(value.toPrecision(3)).toExponential().replace('+', '') : figureText(value);
}

// Chart.js has no error bars, and does not write values beside its marks.
const annotations = {
  id: 'annotations',
  afterDatasetsDraw(chart) {
    const {ctx, scales} = chart;
    const bars = chart.config.type === 'bar';
    ctx.save();
    ctx.font = `11px ${Chart.defaults.font.family}`;
    ctx.textBaseline = 'middle';
    ctx.fillStyle = setting('--ink');
    chart.data.datasets.forEach((set, index) => {
      if (!chart.isDatasetVisible(index)) return;
      ctx.strokeStyle = bars ? setting('--ink') : set.borderColor;
      chart.getDatasetMeta(index).data.forEach((mark, i) => {
        const point = set.points[i];
        if (!point) return;
        const [low, high] = [point.low, point.high].map((value) => scales[bars ? 'x' : 'y'].getPixelForValue(value));
        const place = (along, across) => (bars ? [along, mark.y + across] : [mark.x + across, along]);
        if (point.low < point.high) {
          ctx.beginPath();
          for (const [from, to] of [[[low, 0], [high, 0]], [[low, -3], [low, 3]], [[high, -3], [high, 3]]]) {
            ctx.moveTo(...place(...from));
            ctx.lineTo(...place(...to));
          }
          ctx.stroke();
        }
        if (bars) ctx.fillText(figureText(point.y), Math.max(high, mark.base) + 5, mark.y);
        if (point.label) ctx.fillText(point.label, mark.x + 7, mark.y + 7);
      });
    });
    ctx.restore();
  },
};

function scaleOf(label, logarithmic, ticks, inBytes) {
  return {
    type: logarithmic ? 'logarithmic' : 'linear',
    title: {display: true, text: label},
    ticks: {callback: (value) => tickText(value, inBytes), maxRotation: 0, autoSkipPadding: 12},
    afterBuildTicks(scale) {
      if (ticks) {
        scale.ticks = ticks.map((value) => ({value}));
      } else if (logarithmic) {
        const digits = scale.max / scale.min > 300 ? '1' : '125';
        scale.ticks = scale.ticks.filter(({value}) => digits.includes(value.toExponential(1).replace('.0', '').split('e')[0]));
      }
    },
  };
}

// Long names break into lines, so that a phone has room for the bars.
const inLines = (text, width) => text.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S+`, 'g')) ?? '';

function barsOf(spec, colours, width) {
  const values = scaleOf(spec.valueLabel, spec.logValue);
  const marks = spec.series.flatMap((series) => series.points);
  const least = Math.min(spec.base ?? Infinity, ...marks.map((point) => point.y));
  if (spec.logValue) values.min = least === spec.base ? least : 10 ** Math.floor(Math.log10(least * 0.7));
  values.suggestedMax = Math.max(spec.base ?? 0, ...marks.map((point) => point.high));
  return {
    type: 'bar',
    data: {
      labels: spec.rows.map((row) => inLines(row, width < 600 ? 14 : 34)),
      datasets: spec.series.map((series) => {
        const points = spec.rows.map((_, row) => series.points.find((point) => point.x === row));
        return {label: series.name, points, data: points.map((point) => point?.y ?? null), maxBarThickness: 15,
          base: spec.base ?? undefined, backgroundColor: colours[series.colour % colours.length]};
      }),
    },
    options: {indexAxis: 'y', skipNull: true, layout: {padding: {right: 52}},
      scales: {x: values, y: {grid: {display: false}, ticks: {autoSkip: false}}}},
  };
}

function curvesOf(spec, colours) {
  const xs = [...new Set(spec.series.flatMap((series) => series.points.map((point) => point.x)))].sort((a, b) => a - b);
  const scattered = spec.series.some((series) => !series.joined);
  const x = scaleOf(spec.xLabel, spec.logX, scattered ? null : xs, spec.xInBytes);
  const named = spec.xNames.length > 0;
  if (named) x.ticks.callback = (value) => spec.xNames[value];
  return {
    type: 'scatter',
    data: {
      datasets: spec.series.map((series) => {
        const colour = colours[series.colour % colours.length];
        return {label: series.name, points: series.points, data: series.points.map(({x, y}) => ({x, y})),
          showLine: series.joined, borderColor: colour, backgroundColor: colour, borderWidth: 2, clip: 8,
          pointRadius: series.joined ? 2.5 : 4.5,
          borderDash: dashes[series.pattern % dashes.length], pointStyle: markers[series.pattern % markers.length]};
      }),
    },
    options: {layout: {padding: {right: 12}},
      scales: {x: {...x, min: xs[0], max: xs.at(-1)}, y: {...scaleOf(spec.valueLabel, spec.logValue), beginAtZero: !spec.logValue && !named}}},
  };
}

function draw(figure) {
  const spec = JSON.parse(figure.dataset.chart);
  const old = figure.querySelector('canvas');
  if (old) Chart.getChart(old).destroy();
  old?.parentElement.remove();
  figure.classList.add('drawn');

  const box = figure.appendChild(document.createElement('div'));
  const canvas = box.appendChild(document.createElement('canvas'));
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', figure.querySelector('figcaption').textContent);
  const width = figure.clientWidth;
  const config = (spec.rows.length > 0 ? barsOf : curvesOf)(spec, setting('--series').split(/\s+/), width);
  const legendLines = Math.ceil(spec.series.reduce((sum, series) => sum + 7 * series.name.length + 40, 0) / width);
  const lines = Math.max(0, ...(config.data.labels ?? []).map((label) => label.length));
  const bars = Math.max(...spec.rows.map((_, row) => config.data.datasets.filter((set) => set.points[row]).length));
  const plot = spec.rows.length > 0 ? spec.rows.length * Math.max(18 * bars + 12, 15 * lines + 6) : 260;
  box.style.height = `${plot + 22 * legendLines + 66}px`;
  Object.assign(config.options, {animation: false, maintainAspectRatio: false,
    plugins: {legend: {align: 'start', labels: {usePointStyle: true, boxWidth: 8, boxHeight: 8, filter: (item) => item.text}}}});
  new Chart(canvas, {...config, plugins: [annotations]});
}

function drawAll() {
  Chart.defaults.color = setting('--dim');
  Chart.defaults.borderColor = setting('--rule');
  Chart.defaults.font.family = 'system-ui, sans-serif';
  document.querySelectorAll('figure[data-chart]').forEach(draw);
}

drawAll();
// Printing turns the dark colours off too.
matchMedia('screen and (prefers-color-scheme: dark)').addEventListener('change', drawAll);
