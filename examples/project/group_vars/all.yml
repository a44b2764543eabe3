ntp: {poll: 6}
