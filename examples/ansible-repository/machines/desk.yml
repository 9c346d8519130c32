os: debian-13
pci: ["10de:2684"]
driver: "580.95.05"
