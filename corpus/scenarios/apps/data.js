export const CARRIERS = ['Alder Freight', 'Birch Lines', 'Birch Lines Express', 'Cedar Cargo'];

const SUPPLIERS = [
  { id: 71, name: 'Amber Mills' },
  { id: 72, name: 'Basalt Works' },
  { id: 73, name: 'Cobalt Foundry' },
];

const PORTS = ['Tallinn Airport', 'Tallinn', 'Gdansk North', 'Gdansk South', 'Gdansk', 'Bergen'];

/** Answers late, as a server would. */
export async function findPorts(query) {
  await fetch(`/ports?q=${encodeURIComponent(query)}`);
  return PORTS.filter((port) => port.toLowerCase().includes(query.toLowerCase()));
}

/** The suppliers as a variant of a page has them. */
export function suppliersFor(variant) {
  if (variant === 'reordered') return [SUPPLIERS[1], { id: 74, name: 'Dune Glass' }, SUPPLIERS[2], SUPPLIERS[0]];
  if (variant === 'row-gone') return SUPPLIERS.with(1, { id: 75, name: 'Basalt Works Europe' });
  return SUPPLIERS;
}
