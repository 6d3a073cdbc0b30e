import { Alert, Snackbar } from '@mui/material';
import { useState } from 'react';

import { post } from '../post.js';

/** A function that saves, and the toast that tells how it went. Like every MUI alert, success has the role `alert`. */
export function useSave() {
  const [notice, setNotice] = useState(null);
  async function save(path, fields, done) {
    const ok = await post(path, fields);
    setNotice(ok ? { severity: 'success', text: done } : { severity: 'error', text: 'Could not save' });
    return ok;
  }
  const toast = notice && (
    <Snackbar open>
      <Alert severity={notice.severity}>{notice.text}</Alert>
    </Snackbar>
  );
  return [save, toast];
}
