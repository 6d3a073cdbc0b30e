// A MUI autocomplete whose options come from the server.

import { Autocomplete, Button, Stack, TextField } from '@mui/material';
import { useEffect, useState } from 'react';

import { findPorts } from '../data.js';
import { useSave } from './use-save.jsx';

export function Port() {
  const [query, setQuery] = useState('');
  const [options, setOptions] = useState([]);
  const [port, setPort] = useState(null);
  const [save, toast] = useSave();

  useEffect(() => {
    if (!query) return undefined;
    const debounce = setTimeout(() => findPorts(query).then(setOptions), 150);
    return () => clearTimeout(debounce);
  }, [query]);

  return (
    <Stack direction="row" spacing={2}>
      <Autocomplete
        sx={{ width: 320 }}
        options={options}
        filterOptions={(all) => all}
        value={port}
        onChange={(_, chosen) => setPort(chosen)}
        onInputChange={(_, text) => setQuery(text)}
        renderInput={(props) => <TextField {...props} label="Port" />}
      />
      <Button onClick={() => save('/api/route', { port }, 'Route saved')}>Save route</Button>
      {toast}
    </Stack>
  );
}
