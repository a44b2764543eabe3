namespace: hostorder
name: core
version: 0.2.0
description: Server order, safe rollouts and declared host order, from the hostorder command
readme: README.md
authors: [The hostorder contributors]
license: [Apache-2.0]
tags: [infrastructure, tools]
