// A MUI table. A row's menu and its dialog are portals, so neither is inside the row that it acts on.

import { Button, Dialog, DialogActions, DialogContent, DialogTitle, IconButton, Menu, MenuItem } from '@mui/material';
import { Table, TableBody, TableCell, TableRow, TextField } from '@mui/material';
import { useState } from 'react';

import { suppliersFor } from '../data.js';
import { useSave } from './use-save.jsx';

export function Suppliers({ variant }) {
  const [menu, setMenu] = useState(null);
  const [noted, setNoted] = useState(null);
  const [note, setNote] = useState('');
  const [save, toast] = useSave();

  function choose(act) {
    act(menu.supplier);
    setMenu(null);
  }

  async function saveNote() {
    if (await save(`/api/suppliers/${noted.id}/notes`, { note }, 'Note added')) setNoted(null);
  }

  return (
    <>
      <Table>
        <TableBody>
          {suppliersFor(variant).map((supplier) => (
            <TableRow key={supplier.id}>
              <TableCell>{supplier.name}</TableCell>
              <TableCell>
                <IconButton aria-label="More" onClick={(event) => setMenu({ supplier, anchor: event.currentTarget })}>
                  ⋮
                </IconButton>
              </TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
      <Menu open={Boolean(menu)} anchorEl={menu?.anchor} onClose={() => setMenu(null)}>
        <MenuItem onClick={() => choose(setNoted)}>Add note</MenuItem>
        <MenuItem onClick={() => choose(({ id }) => save(`/api/suppliers/${id}/block`, {}, 'Blocked'))}>Block</MenuItem>
      </Menu>
      <Dialog open={Boolean(noted)} onClose={() => setNoted(null)}>
        <DialogTitle>New note</DialogTitle>
        <DialogContent>
          <TextField label="Note" margin="dense" multiline value={note} onChange={(e) => setNote(e.target.value)} />
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setNoted(null)}>Cancel</Button>
          <Button onClick={saveNote}>Save</Button>
        </DialogActions>
      </Dialog>
      {toast}
    </>
  );
}
