// Charts of lines and marks.

const dashes = [[], [7, 4], [2, 3], [10, 3, 2, 3], [4, 4], [14, 5]];
const markers = ['circle', 'rectRot', 'triangle', 'rect', 'crossRot', 'star', 'cross'];
// A curve of more points has no mark on each.
const mostMarked = 60;

const dashOf = (series) => dashes[series.pattern % dashes.length];
// Marks of several shapes show through each other, and tell series apart when the colours begin to repeat.
const markerOf = ({colour, pattern}) => markers[(colour + pattern) % markers.length];
const isMarked = (series) => !series.joined || series.points.length <= mostMarked;

// The stretches along which several solid lines run together, in pixels, each with the numbers of its series.
function sharedStretches(chart) {
  const lines = chart.data.datasets.map(({series}, number) => (
    series.joined && isMarked(series) && dashOf(series).length === 0 ? chart.getDatasetMeta(number).data : []));
  const heightAt = (line, x) => {
    const next = line.findIndex((point, i) => i > 0 && point.x >= x && line[i - 1].x <= x);
    const [from, to] = [line[next - 1], line[next]];
    return to ? from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x) : NaN;
  };
  const xs = [...new Set(lines.flat().map((point) => point.x))].sort((a, b) => a - b);
  return xs.slice(1).flatMap((right, i) => {
    const stretches = [];
    lines.forEach((line, number) => {
      const [y0, y1] = [heightAt(line, xs[i]), heightAt(line, right)];
      const same = stretches.find((other) => Math.abs(other.y0 - y0) < 2 && Math.abs(other.y1 - y1) < 2);
      if (same) same.numbers.push(number); else stretches.push({x0: xs[i], y0, x1: right, y1, numbers: [number]});
    });
    return stretches.filter(({numbers}) => numbers.length > 1);
  });
}

// Paints such stretches in stripes of each line's colour, so that no line hides another.
function stripesPlugin() {
  const stripe = 10;
  let stretches;
  return {
    id: 'stripes',
    afterUpdate(chart) {
      stretches = sharedStretches(chart);
    },
    afterDatasetDraw({ctx, data}, {index}) {
      ctx.save();
      for (const {x0, y0, x1, y1, numbers} of stretches.filter((stretch) => stretch.numbers.at(-1) === index)) {
        ctx.setLineDash([stripe, stripe * (numbers.length - 1)]);
        numbers.forEach((number, turn) => {
          Object.assign(ctx, {strokeStyle: data.datasets[number].borderColor, lineWidth: 3, lineDashOffset: x0 - turn * stripe});
          ctx.stroke(new Path2D(`M${x0} ${y0}L${x1} ${y1}`));
        });
      }
      ctx.restore();
    },
  };
}

// Writes each label once, beside one of its marks where it covers neither a mark nor another label.
function writeLabels(chart, theme) {
  const {ctx, chartArea: area} = chart;
  const taken = [];
  const written = new Set();
  eachMark(chart, ({x, y}) => taken.push({left: x - 4, right: x + 4, top: y - 4, bottom: y + 4}));
  const isFree = (box) => box.left >= area.left && box.right <= chart.width && box.top >= area.top && box.bottom <= area.bottom &&
    taken.every((other) => box.right <= other.left || box.left >= other.right || box.bottom <= other.top || box.top >= other.bottom);
  eachMark(chart, ({x, y}, {label}) => {
    if (!label || written.has(label)) return;
    const width = widthOf(label);
    const box = [[8, 0], [-width - 8, 0], [5, 12], [5, -12], [-width - 5, -12], [-width / 2, 14]]
      .map(([dx, dy]) => ({left: x + dx, right: x + dx + width, top: y + dy - 7, bottom: y + dy + 7})).find(isFree);
    if (!box) return;
    writeOver(ctx, label, box.left, box.top + 7, theme);
    taken.push(box);
    written.add(label);
  });
}

// A failure has no value. Its place is shaded, and the line has a gap there.
function failuresPlugin(view, theme) {
  return {
    id: 'failures',
    beforeDatasetsDraw({ctx, chartArea: area, scales}) {
      let freeFrom = -Infinity;
      for (const {x, label} of failuresOf(view)) {
        const [left, right] = [x - 0.5, x + 0.5].map((edge) => Math.min(Math.max(scales.x.getPixelForValue(edge), area.left), area.right));
        ctx.fillStyle = `${theme.bad}30`;
        ctx.fillRect(left, area.top, Math.max(right - left, 1), area.height);
        const start = Math.min(left + 3, area.right - widthOf(label) - 3);
        if (start >= freeFrom) writeOver(ctx, label, start, area.top + 10, {...theme, ink: theme.bad});
        freeFrom = Math.max(right, start + widthOf(label)) + 8;
      }
    },
  };
}

const spansFailure = (series, {p0, p1}) => series.failures.some(({x}) => x > p0.parsed.x && x < p1.parsed.x);

function curvesConfig(view, width, height, theme) {
  return {
    type: 'scatter',
    data: {
      datasets: view.series.map((series, number) => ({
        label: seriesName(series), series, data: series.points.map(({x, y}) => ({x, y})),
        // The lowest order is on top: marks, then dashed lines, then solid ones.
        order: -number - view.series.length * (series.joined ? Math.min(dashOf(series).length, 1) : 2),
        showLine: series.joined, clip: 8,
        segment: series.failures.length > 0 ? {borderColor: (segment) => (spansFailure(series, segment) ? 'transparent' : undefined)} : undefined,
        borderColor: theme.colourOf(series), borderWidth: isMarked(series) ? 2 : 1.25, borderJoinStyle: 'round',
        // Dashed lines that run together show in each other's gaps.
        borderDash: dashOf(series), borderDashOffset: 2.7 * number,
        backgroundColor: series.joined ? theme.colourOf(series) : 'transparent', pointStyle: markerOf(series), pointBorderWidth: 1.5,
        pointRadius: series.joined ? (isMarked(series) ? 2.5 : 0) : 4.5,
      })),
    },
    options: {
      interaction: {mode: 'nearest', intersect: false},
      layout: {padding: {top: 8, right: 12}},
      scales: {x: sweepAxis(view, width - 90, theme), y: valueAxis(view, height - 70, theme)},
    },
    plugins: [failuresPlugin(view, theme), stripesPlugin(), {id: 'words', afterDatasetsDraw: (chart) => writeLabels(chart, theme)}],
  };
}
