uint8 CAR=0
uint8 TRUCK=1
uint8 BUS=2
uint8 MOTORCYCLE=3
uint8 PEDESTRIAN=4
uint8 BICYCLE=5

uint8 value
