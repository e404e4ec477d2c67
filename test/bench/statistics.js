const ascending = (values) => Float64Array.from(values).toSorted();

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function median(values) {
  const sorted = ascending(values);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function percentile(values, rank) {
  return ascending(values)[Math.ceil((values.length * rank) / 100) - 1];
}
