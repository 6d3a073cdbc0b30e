// Controlled MUI inputs with generated ids and no field names, a select in a portal, and a switch.

import { Button, FormControlLabel, MenuItem, Stack, Switch, TextField } from '@mui/material';
import { useState } from 'react';

import { CARRIERS } from '../data.js';
import { useSave } from './use-save.jsx';

export function Shipment({ variant }) {
  const [fields, setFields] = useState({ goods: '', dock: '', carrier: '', insured: false });
  const [save, toast] = useSave();
  const set = (name, value) => setFields({ ...fields, [name]: value });
  const bound = (name) => ({ value: fields[name], onChange: (event) => set(name, event.target.value) });

  const inputs = [
    <TextField key="goods" label="Goods" required {...bound('goods')} />,
    <TextField key="dock" label="Loading dock" {...bound('dock')} />,
  ];
  const carriers = {
    reordered: CARRIERS.toReversed(),
    'option-gone': CARRIERS.filter((carrier) => carrier !== 'Birch Lines'),
  };

  function submit(event) {
    event.preventDefault();
    save('/api/shipments', fields, 'Shipment booked');
  }

  return (
    <Stack component="form" spacing={2} sx={{ width: 360 }} onSubmit={submit}>
      {variant === 'reordered' ? inputs.toReversed() : inputs}
      <TextField select label="Carrier" {...bound('carrier')}>
        {(carriers[variant] ?? CARRIERS).map((carrier) => (
          <MenuItem key={carrier} value={carrier}>
            {carrier}
          </MenuItem>
        ))}
      </TextField>
      <FormControlLabel
        label="Insured"
        control={<Switch checked={fields.insured} onChange={(event) => set('insured', event.target.checked)} />}
      />
      <Button type="submit" variant="contained" disabled={!fields.goods}>
        Book shipment
      </Button>
      {toast}
    </Stack>
  );
}
