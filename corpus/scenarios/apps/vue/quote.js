// Plain Vue that a server renders. Until it has hydrated, it looks ready and does nothing.

import { post } from '../post.js';

export default {
  data: () => ({ company: '', sent: false }),
  methods: {
    async request() {
      this.sent = await post('/api/quotes', { company: this.company });
    },
  },
  template: `
    <h2 v-if="sent">Quote requested</h2>
    <div v-else>
      <label>Company <input v-model="company"></label>
      <button @click="request">Request quote</button>
    </div>`,
};
