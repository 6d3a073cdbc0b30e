// Plain React that a server renders. Until it has hydrated, it looks ready and does nothing.

import { useId, useState } from 'react';

import { post } from '../post.js';

export function Quote() {
  const id = useId();
  const [company, setCompany] = useState('');
  const [sent, setSent] = useState(false);
  if (sent) return <h2>Quote requested</h2>;
  return (
    <div>
      <label htmlFor={id}>Company</label>
      <input id={id} value={company} onChange={(event) => setCompany(event.target.value)} />
      <button onClick={async () => setSent(await post('/api/quotes', { company }))}>Request quote</button>
    </div>
  );
}
