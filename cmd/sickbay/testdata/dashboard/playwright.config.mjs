import { execSync } from 'node:child_process';

const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

export default {
  timeout: 0,
  expect: { timeout: 60_000 },
  workers: 1,
  reporter: 'line',
  use: {
    actionTimeout: 60_000,
    baseURL: process.env.SICKBAY_URL,
    timezoneId: 'America/New_York',
    launchOptions: { executablePath: execSync('command -v chromium').toString().trim(), args },
  },
};
