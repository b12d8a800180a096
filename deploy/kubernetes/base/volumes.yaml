# Each needs a storage class that several machines can mount and that has file locks, such as NFS 4.

# Your files, in the folders graph and documents.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sources}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 10Gi}}
---
# The snapshots. Only the publish job writes here.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 20Gi}}
---
# The gateways' feedback and reviews.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: feedback}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
