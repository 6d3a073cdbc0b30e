// A react-window list: only the rows in view exist.

import { Button } from '@mui/material';
import { List } from 'react-window';

import { useSave } from './use-save.jsx';

function Row({ index, style, ariaAttributes, first, save }) {
  const number = first + index;
  return (
    <div style={style} {...ariaAttributes}>
      <span>Crate {number}</span>
      <Button onClick={() => save(`/api/crates/${number}/ship`, {}, 'Crate shipped')}>Ship</Button>
    </div>
  );
}

export function Crates({ variant }) {
  const [save, toast] = useSave();
  const rowProps = { first: variant === 'shifted' ? 170 : 200, save };
  return (
    <>
      <List
        aria-label="Crates"
        style={{ height: 320 }}
        rowComponent={Row}
        rowCount={300}
        rowHeight={40}
        rowProps={rowProps}
      />
      {toast}
    </>
  );
}
