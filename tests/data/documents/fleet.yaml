- &city
  name: Q1
  range_km: 60
  made_in: NO
  firmware: 1.10
- <<: *city
  name: Q2
  range_km: 90
