import { ElMessage } from 'element-plus';

import { post } from '../post.js';

/** Saves, and shows a toast. Like every Element Plus message, success has the role `alert`. */
export async function save(path, fields, done) {
  if (await post(path, fields)) ElMessage.success(done);
  else ElMessage.error('Could not save');
}
