// A chart's data as the reader has chosen to see it, and the same in words. host/report/document/document.hpp describes the data.
// In a view, a point's `y` and `interval` are what is drawn, and `measured` is the point as it came.

const hasBars = (view) => view.rows.length > 0;
const pointsOf = (view) => view.series.flatMap((series) => series.points);
const failuresOf = (view) => view.series.flatMap((series) => series.failures);
const extentOf = (view) => pointsOf(view).flatMap((point) => [point.y, ...point.interval ?? []]);
const isOfRatios = (view) => pointsOf(view).every((point) => quantities[point.quantity].unit === '×');
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

function withPoints(view, change) {
  const series = view.series.map((one) => ({...one, points: one.points.map(change).filter(Boolean)}));
  return {...view, series: series.filter((one) => one.points.length + one.failures.length > 0)};
}

function relativePoint(point) {
  const y = ratioToBaseline(point.quantity, point.measured.y);
  const ends = point.measured.interval?.map((end) => ratioToBaseline(point.quantity, end));
  return y && {...point, y, interval: ends?.every(Boolean) ? ends.sort((a, b) => a - b) : undefined};
}

function relativeView(view) {
  const name = deviceNames[baseline()];
  const relative = withPoints(view, relativePoint);
  if (pointsOf(relative).length === 0) return {...view, subtitle: `${view.subtitle}. ${name} has nothing to compare with.`};
  const missing = pointsOf(view).length - pointsOf(relative).length;
  const ratios = [1, ...pointsOf(relative).map((point) => point.y)];
  // A bar that is too short to see still says enough; curves that lie on the axis do not.
  const logValue = greatest(ratios) / (hasBars(view) ? 1 : least(ratios)) > 20;
  const remark = missing === 0 ? '' : ` Left out: ${missing} ${missing === 1 ? 'value' : 'values'} that it lacks.`;
  return {...relative, baselineName: name, logValue, base: null, reference: 1, valueLabel: 'ratio to the baseline',
    subtitle: `Ratio to ${name}; above 1× is better.${remark}`};
}

// `muted` has the names of the series that are switched off in the legend.
function viewOf(spec, muted) {
  const shown = spec.series.filter((series) => isShown(series.device));
  const isMuted = (series) => muted.has(series.name || shown.find((other) => other.name && other.colour === series.colour)?.name);
  const view = withPoints(
    {...spec, subtitle: spec.valueLabel, unitName: spec.valueLabel.split(',')[0], reference: spec.base ?? (isOfRatios(spec) ? 1 : null),
      series: shown.filter((series) => !isMuted(series))},
    (point) => Number.isFinite(point.y) && (point.y > 0 || !spec.logValue) &&
      {...point, y: point.y / spec.unitSize, interval: point.interval?.map((end) => end / spec.unitSize), measured: point});
  const comparable = pointsOf(view).length > 0 && pointsOf(view).every((point) => quantities[point.quantity].compared);
  return baseline() !== null && comparable ? relativeView(view) : view;
}

const seriesName = (series) => series.name || (deviceNames[series.device] ?? '');
const xText = (view, x) => view.xNames[x] ?? sizeText(x, view.xInBytes);
const placeText = (view, point) => (hasBars(view) ? view.rows[point.x] : `${view.xLabel} ${xText(view, point.x)}`.trim());

// `601.2 GB/s`, then its interval and its ratio if it has them.
function valueLines(view, point) {
  const {y, interval, quantity} = point.measured;
  const unit = view.unitSize === 1 ? quantities[quantity].unit : view.unitName;
  const text = (value) => figureText(value / view.unitSize);
  return [
    unit ? withUnit(text(y), unit) : `${text(y)} (${view.measuredLabel})`,
    interval && `interval ${withUnit(interval.map(text).join('–'), unit)}`,
    view.baselineName && `${timesText(point.y)} the baseline`,
  ].filter(Boolean);
}

// The text alternative: each series with its lowest and highest point.
function describe(view) {
  const say = (point) => `${view.baselineName ? timesText(point.y) : figureText(point.y)} at ${placeText(view, point)}`;
  const sentences = view.series.map((series) => {
    const sorted = [...series.points].sort((a, b) => a.y - b.y);
    const range = sorted.length === 0 ? [] : [`${sorted.length > 1 ? `from ${say(sorted[0])} to ` : ''}${say(sorted.at(-1))}`];
    const failures = series.failures.map((failure) => `${failure.label} at ${placeText(view, failure)}`);
    return `${seriesName(series) || 'Values'}: ${[...range, ...failures].join('; ')}.`;
  });
  return [`${hasBars(view) ? 'Bar' : 'Line'} chart of ${view.title}.`, view.subtitle.replace(/\.?$/, '.'), ...sentences].join(' ');
}
