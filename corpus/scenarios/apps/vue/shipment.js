// An Element Plus form. Its ids are random, its select is teleported, and its real checkbox has no size.

import { ElButton, ElCheckbox, ElForm, ElFormItem, ElInput, ElOption, ElSelect } from 'element-plus';
import { inject, reactive } from 'vue';

import { CARRIERS } from '../data.js';
import { save } from './save.js';

export default {
  components: { ElButton, ElCheckbox, ElForm, ElFormItem, ElInput, ElOption, ElSelect },
  setup() {
    const variant = inject('variant');
    const arrange = (items) => (variant === 'reordered' ? items.toReversed() : items);
    const fields = reactive({ goods: '', dock: '', carrier: '', insured: variant === 'already-insured' });
    const inputs = arrange(Object.entries({ goods: 'Goods', dock: 'Loading dock' }));
    return { fields, inputs, carriers: arrange(CARRIERS), save };
  },
  template: `
    <el-form label-width="120px" style="width: 420px" @submit.prevent>
      <el-form-item v-for="[name, label] in inputs" :key="name" :label="label">
        <el-input v-model="fields[name]" clearable />
      </el-form-item>
      <el-form-item label="Carrier">
        <el-select v-model="fields.carrier">
          <el-option v-for="carrier in carriers" :key="carrier" :value="carrier" />
        </el-select>
      </el-form-item>
      <el-form-item><el-checkbox v-model="fields.insured">Insured</el-checkbox></el-form-item>
      <el-button type="primary" @click="save('/api/shipments', fields, 'Shipment booked')">Book shipment</el-button>
    </el-form>`,
};
