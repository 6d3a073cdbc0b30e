// An Element Plus date picker, which takes typed text only on Enter or blur, and a menu that opens on hover.

import { ElButton, ElDatePicker, ElDropdown, ElDropdownItem, ElDropdownMenu } from 'element-plus';

import { save } from './save.js';

export default {
  components: { ElButton, ElDatePicker, ElDropdown, ElDropdownItem, ElDropdownMenu },
  data: () => ({ day: '' }),
  methods: { save },
  template: `
    <el-date-picker v-model="day" placeholder="Delivery day" value-format="YYYY-MM-DD" />
    <el-dropdown style="margin-left: 240px" @command="save('/api/deliveries', { day, slot: $event }, 'Delivery planned')">
      <el-button>Plan</el-button>
      <template #dropdown>
        <el-dropdown-menu>
          <el-dropdown-item command="morning">Morning</el-dropdown-item>
          <el-dropdown-item command="evening">Evening</el-dropdown-item>
        </el-dropdown-menu>
      </template>
    </el-dropdown>`,
};
