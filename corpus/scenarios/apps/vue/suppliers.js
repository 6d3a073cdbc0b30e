// An Element Plus table, with a message box that confirms a removal.

import { ElButton, ElMessageBox, ElTable, ElTableColumn } from 'element-plus';
import { inject } from 'vue';

import { suppliersFor } from '../data.js';
import { save } from './save.js';

function remove({ id, name }) {
  ElMessageBox.confirm(`Remove ${name}?`, 'Remove supplier').then(
    () => save(`/api/suppliers/${id}/remove`, {}, 'Supplier removed'),
    // Cancelling rejects the promise.
    () => {},
  );
}

export default {
  components: { ElButton, ElTable, ElTableColumn },
  setup: () => ({ suppliers: suppliersFor(inject('variant')), remove }),
  template: `
    <el-table :data="suppliers">
      <el-table-column prop="name" label="Supplier" />
      <el-table-column label="Actions">
        <template #default="{ row }"><el-button size="small" @click="remove(row)">Remove</el-button></template>
      </el-table-column>
    </el-table>`,
};
