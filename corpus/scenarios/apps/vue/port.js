// An Element Plus autocomplete whose options come from the server. Only choosing one sets the port.

import { ElAutocomplete, ElButton } from 'element-plus';

import { findPorts } from '../data.js';
import { save } from './save.js';

export default {
  components: { ElAutocomplete, ElButton },
  data: () => ({ query: '', port: '' }),
  methods: {
    save,
    suggest: (query, show) => void findPorts(query).then((ports) => show(ports.map((value) => ({ value })))),
  },
  template: `
    <el-autocomplete v-model="query" placeholder="Port" style="width: 320px" :trigger-on-focus="false"
      :fetch-suggestions="suggest" @select="port = $event.value" />
    <el-button @click="save('/api/route', { port }, 'Route saved')">Save route</el-button>`,
};
