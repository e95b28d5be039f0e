# Refits the shipped detector in one run. docs/models.md says where each set is from.
from_imagenet: true
simulated: 2000
schedule: {steps: 28000, learning_rate: 0.002}
credit: Eleven public sets of street pictures, which docs/models.md credits
sets:
  - folder: singapore/darknet_extra_files/obj
    share: 14
    own_labels: false
    # These cameras are for scoring.
    exclude: [1003-*, 1504-*, 2703-*, 3704-*, 8702-*, 9705-*]
    pictures: 1400
  - folder: manaus/datasets/Manaus_traffic-5
    share: 19
    classes: {biker: motorcycle, truck: vehicle}
    # A third of the source videos, which are for scoring.
    exclude: [abqlou*, bafcxw*, beboau*, bucrfh*, china*, ftkllb*, hopttl*, lygafa*, nvcmfp*, red_*,
              sqtfbh*, stmarc*, xzqztk*, zgdlno*]
  - folder: motorway/datasets/vehicles
    share: 6
    names: [bus, truck, bus, bus, car, truck, bus, truck, truck, truck, truck, truck]
    near: true
    pictures: 700
  - folder: ourcamera/data
    share: 5
    classes: {ups: truck, police: car, bicycke: bicycle}
    pictures: 300
  - folder: topview/Vehicle_Detection_Image_Dataset
    share: 9
    near: true
    aspect: 1.78
  - folder: faiqal/data/traffic_dataset
    share: 4
    near: true
    aspect: 1.78
    pictures: 300
  - folder: yuskun/datasets/car
    share: 5
    classes: {bike: motorcycle}
    near: true
    pictures: 400
  - folder: yuskun/datasets/Vehicles
    share: 6
    names: [vehicle, bus, car, motorcycle, truck]
    near: true
    aspect: 1.4
  - folder: highway/yolov9_custom_object_detection/Highway-Object-Detection-40
    share: 10
    near: true
    pictures: 2000
  - folder: close/vehicle_dataset
    share: 11
    classes: {ambulance: vehicle, auto_rickshaw: vehicle, bike: motorcycle, e-rickshaw: vehicle,
              micro_bus: bus, mini_truck: truck, police_vehicle: vehicle, school_bus: bus,
              tempo: vehicle, tractor: truck, transport_vehicle: truck}
    near: true
    pictures: 2400
  - folder: coco/coco
    share: 15
    names: [person]
    near: true
